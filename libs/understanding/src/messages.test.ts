import { checkProject } from '@handback/language';
import { sourcesOf, START } from '@handback/testing';
import { understandByWords } from './understand';

// Every message and label here is model-labelled. The clock stands on Monday 7 January 2030.
const { agents } = checkProject(
  sourcesOf(`
    SUPERVISOR: Desk
    GOAL: "Route"
    INTENTS:
      order_status: "The customer wonders where an order is, or when it will arrive."
      cancel_order: "The customer wants to call off an order."
      billing: "Invoices, charges, refunds and ways to pay."
      account_change: "A new password, email or address."
      tech_support: "Something is broken or shows an error."
      human_help
    AGENT: Form
    GOAL: "Ask"
    GATHER:
      order_id:
      postcode:
      full_name:
      address:
      product:
      reason:
      amount:
        type: currency
      seats:
        type: integer
      agreed:
        type: boolean
      visit_date:
        type: date
        semantics:
          temporal: future
      loss_date:
        type: date
        semantics:
          temporal: past
      email:
        type: email
      phone:
        type: phone
      cause:
        options: [fire, theft, water_damage]
  `),
).program;
const [desk, form] = [agents.get('Desk')!, agents.get('Form')!];
const base = { parents: [], open: [], filled: [], prose: [], timeZone: 'UTC', now: START };

/** The intent of a message to the desk, or what a message does for the field `asked`. */
function read(asked: string, text: string, locale = 'en-US') {
  if (asked === 'intent')
    return understandByWords({ ...base, locale, text, agent: desk }).intent?.category ?? 'none';
  const field = form.fields.find(({ name }) => name.text === asked)!;
  const question = { ...base, locale, text, agent: form, parents: [desk], open: [field], asked: field };
  const { act, answers } = understandByWords(question);
  const reading = answers?.[asked];
  if (!reading) return `<${act}>`;
  return 'value' in reading
    ? String(reading.value)
    : `<${reading.rejected.replace(/^gather_|_(value|number|currency|boolean|date|email|phone|option)$/g, '')}>`;
}

/** Lines of "message => label", under a line with the locale and what was asked. */
function rowsOf(table: string) {
  let [locale, asked] = ['', ''];
  return table
    .trim()
    .split(/\s*\n\s*/)
    .flatMap((line) => {
      const [text, label] = line.split(' => ');
      if (label === undefined) [locale, asked] = line.slice(2).split(' ') as [string, string];
      return label === undefined ? [] : [[locale, asked, text!, label] as const];
    });
}

const ENGLISH = `
  # en-US intent
  Where is my order? => order_status
  wheres my package => order_status
  my parcel hasn't arrived => order_status
  hi, when will my delivery come? => order_status
  can you track my shipment => order_status
  where is my oder => order_status
  I don't want to cancel, where is my order? => order_status
  cancel my order please => cancel_order
  I'd like to cancel => cancel_order
  I was charged twice => billing
  I want my money back => billing
  can I get a copy of my receipt => billing
  where is my refund => billing
  I forgot my password => account_change
  need to update my email address => account_change
  the app keeps crashing => tech_support
  it's not working => tech_support
  let me talk to a real person => human_help
  agent => human_help
  the person who delivered it was rude and overcharged me on the invoice => billing
  order => none
  what's the weather like? => none
  I have a question => none
  hello => none
  # en-US order_id
  A-77 => A-77
  my order number is A-77 => A-77
  it's #10482, thanks => 10482
  sure, order A-77. => A-77
  I think it's A-77? => A-77
  A-77. When will it come? => A-77
  A-77, I placed it 3 days ago => A-77
  Y-12 => Y-12
  NO-4411 => NO-4411
  ABCDEF => ABCDEF
  A-77 or A-78 => <invalid>
  the blue one => <invalid>
  where do I find that? => <request>
  I want to change my password => <request>
  actually I was charged twice => <request>
  refund => <request>
  I don't know => <unsure>
  I don't have it with me => <unsure>
  never mind => <decline>
  never mind, where is my invoice? => <request>
  ok thanks, bye => <sign_off>
  hello => <greeting>
  # en-GB postcode
  SW1A 1AA => SW1A 1AA
  my zip code is 94107 => 94107
  # en-US full_name
  Bill Price => Bill Price
  my name is Hope O'Neil => Hope O'Neil
  hi, I'm Will Turner => Will Turner
  why do you need that? => <request>
  yes => <unsure>
  # en-US address
  12 Billing Road, Leeds => 12 Billing Road, Leeds
  I live at 4 Order St. Apt 2 => 4 Order St. Apt 2
  my invoice is wrong => <request>
  # en-US product
  the delivery tracker => the delivery tracker
  Password Manager Pro please => Password Manager Pro
  I want to close my account => <request>
  # en-US reason
  It arrived broken and I was charged twice. => It arrived broken and I was charged twice.
  When I switch it on it smokes => When I switch it on it smokes
  I don't know why but it stopped => I don't know why but it stopped
  where is my order? => <request>
  # en-US amount
  roughly $1,200 a month => 1200
  85k => 85000
  1.5 million => 1500000
  twelve hundred dollars => 1200
  two thousand five hundred and fifty => 2550
  $40 for 2 shirts => 40
  1.234,56 => 1234.56
  -5 => -5
  I'd like a refund of 49.99 => 49.99
  not sure, maybe 500 => 500
  1.200 => <ambiguous>
  12,50 => <ambiguous>
  between 100 and 200 => <ambiguous>
  $100-$200 => <ambiguous>
  two and a half => <ambiguous>
  a lot => <invalid>
  A-77 => <invalid>
  can I get more than 500? => <request>
  # en-US seats
  just one => 1
  we need three please => 3
  2.7 => 2
  # en-US agreed
  yep => true
  yes please => true
  ok => true
  sure, go ahead => true
  no thanks => false
  nope it was not => false
  that's not right => false
  no idea => <unsure>
  maybe => <invalid>
  # en-US visit_date
  next Friday => 2030-01-18
  tomorrow => 2030-01-08
  today => 2030-01-07
  can you do Friday? => 2030-01-11
  3/4/2030 => 2030-03-04
  yesterday => <date_not_in_future>
  are you open on Friday? => <request>
  soon => <invalid>
  # en-GB visit_date
  3/4/2030 => 2030-04-03
  # en-US loss_date
  on Wednesday => 2030-01-02
  March 3rd => 2029-03-03
  2 days ago => 2030-01-05
  next Friday => <date_not_in_past>
  # en-US email
  it's Ann.Lee@Example.com. => ann.lee@example.com
  hi@example.com => hi@example.com
  ann@example => <invalid>
  # en-US phone
  call me on (415) 555-0132 => +14155550132
  +44 20 7946 0958 => +442079460958
  12345 => <invalid>
  # en-GB phone
  020 7946 0958 => +442079460958
  # en-US cause
  Theft => theft
  it was water damage => water_damage
  water => water_damage
  not fire, theft => theft
  fire or theft => <invalid>
`;

it.each(rowsOf(ENGLISH))('%s, %s: "%s" gives %s', (locale, asked, text, label) => {
  expect(read(asked, text, locale)).toBe(label);
});
