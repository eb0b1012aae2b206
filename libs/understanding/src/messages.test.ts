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
    AGENT: Energy
    GOAL: "Route"
    INTENTS:
      meter_reading: "The customer submits a meter reading."
      power_cut: "The electricity is off, or there is an outage."
      moving_home: "The customer is moving in or out of a property."
      switch_tariff: "Tariffs, fixed rates and cheaper plans."
      payment_help: "The customer struggles to pay a bill, or wants to pay in instalments."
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
        prompt: "Was it fire, theft or water damage?"
        options: [fire, theft, water_damage]
  `),
).program;
const [desk, form] = [agents.get('Desk')!, agents.get('Form')!];
const base = { parents: [], open: [], filled: [], prose: [], timeZone: 'UTC', now: START };

/** The intent of a message to one of the two routers, or what a message does for the field `asked`. */
function read(asked: string, text: string, locale = 'en-US') {
  const router = { intent: desk, energy: agents.get('Energy') }[asked];
  if (router) return understandByWords({ ...base, locale, text, agent: router }).intent?.category ?? 'none';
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

const OTHER_LANGUAGES = `
  # es-ES intent
  ¿Dónde está mi pedido? => order_status
  me han cobrado dos veces => billing
  quiero cancelar el pedido => cancel_order
  quiero hablar con una persona => human_help
  no quiero hablar con un agente => none
  # es-ES amount
  unos 1.200 € al mes => 1200
  12,50 => 12.5
  dos mil trescientos cuarenta y cinco => 2345
  1,200 => <ambiguous>
  # es-MX amount
  1,200 => 1200
  # es-ES agreed
  sí, por favor => true
  no, gracias => false
  no lo sé => <unsure>
  # es-ES visit_date
  mañana => 2030-01-08
  el 3 de abril => 2030-04-03
  3/4/2030 => 2030-04-03
  # es-ES order_id
  mi número de pedido es A-77 => A-77
  muchas gracias, adiós => <sign_off>
  olvídalo => <decline>
  # es-ES full_name
  me llamo José Núñez => José Núñez
  # es-ES phone
  612 34 56 78 => +34612345678
  # de-DE intent
  Wo ist mein Paket? => order_status
  Die Rechnung ist falsch => billing
  Ich möchte mit einem Mitarbeiter sprechen => human_help
  # de-DE amount
  etwa 1.200,50 € => 1200.5
  zweitausenddreihundertfünfundvierzig => 2345
  1,5 Millionen => 1500000
  # de-CH amount
  1'200.50 => 1200.5
  # de-DE agreed
  ja bitte => true
  nein danke => false
  keine Ahnung => <unsure>
  # de-DE visit_date
  übermorgen => 2030-01-09
  3.4.2030 => 2030-04-03
  # de-DE order_id
  meine Bestellnummer ist A-77 => A-77
  wo finde ich die? => <request>
  Danke, tschüss! => <sign_off>
  # fr-FR intent
  Où est mon colis ? => order_status
  j'ai oublié mon mot de passe => account_change
  je voudrais parler à un conseiller => human_help
  # fr-FR amount
  environ 1 200,50 € => 1200.5
  mille deux cent quatre-vingt-dix => 1290
  # fr-FR agreed
  oui, bien sûr => true
  d'accord => true
  non merci => false
  # fr-FR visit_date
  demain => 2030-01-08
  le 3 avril => 2030-04-03
  # fr-FR order_id
  c'est le A-77 => A-77
  je ne sais pas => <unsure>
  laissez tomber => <decline>
  merci, au revoir => <sign_off>
  # fr-FR full_name
  je m'appelle Élise D'Arcy => Élise D'Arcy
  # it-IT amount
  1.200,50 => 1200.5
`;

const MORE_ENGLISH = `
  # en-US intent
  still waiting on my stuff, ordered it last week => order_status
  has my order shipped yet => order_status
  any update on when the delivery is due? => order_status
  I never received my package => order_status
  please stop my order, I don't want it any more => cancel_order
  ordered the wrong size, can I cancel? => cancel_order
  why is my bill so high this month => billing
  you took money from my card twice => billing
  do you accept paypal => billing
  need a VAT invoice => billing
  can't log in => account_change
  we moved house last month => account_change
  how do I reset my pasword => account_change
  getting error 502 at checkout => tech_support
  the screen is frozen => tech_support
  site won't load => tech_support
  is there a human I can talk to => human_help
  REPRESENTATIVE!!! => human_help
  get me your manager now => human_help
  are you a bot or a human => none
  what time do you open => none
  do you sell gift cards => none
  I'm a travel agent => none
  lol => none
  # en-US order_id
  ORD-2291-X => ORD-2291-X
  yeah its 5512093 => 5512093
  the email says #A-9921 => A-9921
  order no. 88213 => 88213
  umm let me look => <unsure>
  I never got one => <unsure>
  can't find it sorry => <unsure>
  what does it look like => <request>
  forget it then => <decline>
  I ordered on 12 May => <invalid>
  just cancel the whole thing => <request>
  # en-US full_name
  It's Dr. Amara Okafor => Dr. Amara Okafor
  this is sam => sam
  May Chen => May Chen
  Maria de la Cruz, thanks => Maria de la Cruz
  I already told you => <request>
  who is asking => <request>
  # en-US address
  Flat 3, 22 Station Rd, York YO1 6GA => Flat 3, 22 Station Rd, York YO1 6GA
  No. 5 High St => No. 5 High St
  please send it to 9 Elm Ave => 9 Elm Ave
  actually can I pay by invoice instead => <request>
  # en-US product
  I'd like the large blue kettle => the large blue kettle
  iPhone 15 charger => iPhone 15 charger
  how much is shipping => <request>
  # en-US reason
  too small => too small
  changed my mind => changed my mind
  I want to return it because the zip broke => I want to return it because the zip broke
  # en-US amount
  about 60 grand => 60000
  £72,500 before tax => 72500
  USD 300 => 300
  forty-five fifty => <ambiguous>
  a hundred and twenty => 120
  the full 89.90 please => 89.9
  20% => <invalid>
  50ish => 50
  900, starting on March 3 => 900
  March 3 => <invalid>
  # en-US seats
  4 of us => 4
  2 adults and 1 child => <ambiguous>
  a table for six => 6
  # en-US agreed
  yea thats fine => true
  Absolutely! => true
  sounds good to me => true
  nah I'm good => false
  no I didn't make that purchase => false
  I'd rather not => false
  yes but not today => <invalid>
  # en-US visit_date
  the 15th of Feb => 2030-02-15
  this thursday works => 2030-01-10
  in two weeks => 2030-01-21
  the day after tomorrow => 2030-01-09
  Tuesday or Wednesday => <invalid>
  # en-US loss_date
  last night => 2030-01-06
  it happened on Dec 28 => 2029-12-28
  # en-US email
  use j_smith+shop@mail.co.uk please => j_smith+shop@mail.co.uk
  john at gmail dot com => <invalid>
  # en-US phone
  my cell is 212.555.0188 => +12125550188
  # en-US cause
  there was a fire in the kitchen => fire
  somebody stole it => <invalid>
`;

const AWKWARD = `
  # en-US intent
  hey any idea when my shoes are getting here => order_status
  order says delivered but nothing's at my door => order_status
  what's the status of my purchase => order_status
  I placed an order by mistake and want it cancelled => cancel_order
  how do i cancel => cancel_order
  there's a fee on my statement I don't understand => billing
  my payment got declined => billing
  when do I get refunded => billing
  I'm locked out => account_change
  pls change the email on my profile => account_change
  my shipping address is out of date => account_change
  the checkout button does nothing => tech_support
  your website is down => tech_support
  found a bug in the android app => tech_support
  I need to speak with somebody => human_help
  can you put me through to customer service => human_help
  live agent please => human_help
  are you hiring => none
  tell me a joke => none
  what sizes does the jacket have => none
  good morning => none
  my stuff still isn't here => order_status
  how long until it gets here => order_status
  has it been sent out yet => order_status
  pls cancle my order => cancel_order
  you billed me the wrong amount => billing
  my card was declined => billing
  I can't sign into my account => account_change
  I have a new email => account_change
  the page is blank => tech_support
  app won't open => tech_support
  can I speak to an actual human being => human_help
  do you have this in a different colour => none
  is there a better way to wash it => none
  which shows do you sponsor => none
  give me a call => none
  come on => none
  how come you are closed on sundays => none
  I need a new kettle => none
  who is in charge here => none
  in order to apply for a job what do I need => none
  # en-US order_id
  here you go: 7731-AB => 7731-AB
  Order #: 120045 => 120045
  should be W99201 i think => W99201
  no clue => <unsure>
  is it on the receipt? => <request>
  I'd rather talk to a human => <request>
  nvm => <decline>
  A-77 is the order => A-77
  order#4471 => 4471
  4 4 7 1 => 4471
  A 77 => A 77
  my phone number is 5550132 => <invalid>
  oops, account number is 124 => <invalid>
  my postcode is 94107 => <invalid>
  I paid 120 dollars => <invalid>
  not A-77, A-78 => A-78
  dunno => <unsure>
  help => <invalid>
  one sec, looking => <unsure>
  where would that be => <request>
  order no 4471 => 4471
  A-77 has not arrived => A-77
  it's not A-77 => <invalid>
  NOT-77 => NOT-77
  my parcel number is 4471 => 4471
  # en-US full_name
  Li Wei => Li Wei
  I am Grace Adeyemi-Cole => Grace Adeyemi-Cole
  sure it's Tom Baker => Tom Baker
  Tom Baker here => Tom Baker
  what for? => <request>
  Ann Lee speaking => Ann Lee
  the name's Bond => Bond
  name: Priya Nair => Priya Nair
  it's under Garcia => Garcia
  hi this is Joe Park, I need help with a return => Joe Park
  Sam Ito and I want a refund => Sam Ito
  none of your business => <decline>
  I'd rather not give that => <decline>
  im jo => jo
  you can call me Al => Al
  Dana White :) => Dana White
  Acme (UK) => Acme (UK)
  Baker, Tom => Baker, Tom
  This is stupid, I want a refund => <request>
  # en-US address
  it's 1600 Market St, Denver CO 80202 => 1600 Market St, Denver CO 80202
  PO Box 12, Cork => PO Box 12, Cork
  hang on => <unsure>
  the address is 5 Mill Lane => 5 Mill Lane
  same as before => same as before
  my new address is 7 Oak Rd, Bath => 7 Oak Rd, Bath
  # en-US product
  the refund policy booklet => the refund policy booklet
  a pair of running shoes => a pair of running shoes
  I was overcharged last month => <request>
  # en-US reason
  doesn't fit => doesn't fit
  Wrong colour, I ordered navy. => Wrong colour, I ordered navy.
  no longer needed => no longer needed
  # en-US amount
  around 45,000 a year => 45000
  $19.99 => 19.99
  seventy five bucks => 75
  all of it => <invalid>
  300 or 350 => <ambiguous>
  about 2k => 2000
  $ 45 => 45
  45$ => 45
  not 50, 60 => 60
  fifty quid => 50
  1200/month => 1200
  50 no wait 60 => 60
  # en-US seats
  two pls => 2
  make it 5 => 5
  there will be five of us => 5
  # en-US agreed
  yup go for it => true
  of course => true
  I guess so => true
  no, don't => false
  not at the moment => false
  yess => true
  nooo => false
  sure thing => true
  yes I do => true
  ok then => true
  not interested => false
  I do not => false
  yeah no => <invalid>
  no problem => true
  maybe later => false
  correct, thanks => true
  # en-US visit_date
  Jan 22nd if possible => 2030-01-22
  how about next monday => 2030-01-14
  2030-03-01 => 2030-03-01
  whenever => <invalid>
  the 20th => 2030-01-20
  on the 3rd => 2030-02-03
  20th => 2030-01-20
  Friday the 18th => 2030-01-18
  tmrw => 2030-01-08
  not tomorrow, Friday => 2030-01-11
  any day but Friday => <invalid>
  I can't do Friday => <invalid>
  next week => <invalid>
  Feb 30 => <invalid>
  Friday next week => 2030-01-18
  the 20th of next month => <invalid>
  Monday the 18th => <invalid>
  the 31st => 2030-01-31
  the 2nd floor => <invalid>
  no, Friday => 2030-01-11
  Friday, not Thursday => 2030-01-11
  Friday, if it's no trouble => 2030-01-11
  Friday the 18th of January => 2030-01-18
  # en-US loss_date
  yesterday evening => 2030-01-06
  last Saturday => 2030-01-05
  the 20th => 2029-12-20
  a week ago => 2029-12-31
  it didn't arrive on Friday => 2030-01-04
  last week => <invalid>
  # en-US email
  my email's kim@work.io => kim@work.io
  Email:bob@x.com => bob@x.com
  bob @ x.com => bob@x.com
  bob@x.com,thanks => bob@x.com
  not bob@x.com but rob@x.com => rob@x.com
  # en-US phone
  1-800-555-0199 => +18005550199
  415 555 0132 after 5pm => +14155550132
  # en-US cause
  Fire I'm afraid => fire
  the second one => theft
  first => fire
  the last one => water_damage
  option 3 => water_damage
  waterdamage => water_damage
  thetf => theft
  none of those => <invalid>
  it's the first time this has happened => <invalid>
  not the second one => <invalid>
  one second => <unsure>
  # de-DE visit_date
  am 20. => 2030-01-20
  nicht morgen, sondern Freitag => 2030-01-11
  nächste Woche => <invalid>
  # de-DE full_name
  Anna Weber hier => Anna Weber
  # es-ES visit_date
  el 20 => 2030-01-20
  el viernes no puedo => <invalid>
  # fr-FR visit_date
  le 20 => 2030-01-20
  sauf vendredi => <invalid>
`;

it.each([ENGLISH, OTHER_LANGUAGES, MORE_ENGLISH, AWKWARD].flatMap(rowsOf))(
  '%s, %s: "%s" gives %s',
  (locale, asked, text, label) => {
    expect(read(asked, text, locale)).toBe(label);
  },
);

// Nothing is tuned on these, so that they measure how the reader does on messages that it has not met.
const UNTUNED = `
  # en-US intent
  ordered a lamp on the 2nd and there's no sign of it => order_status
  Hi! Could you check if my package has left the warehouse? => order_status
  delivery was meant to be yesterday?? => order_status
  where r my boots => order_status
  I bought the wrong thing, please cancel => cancel_order
  is it too late to cancel => cancel_order
  there are two charges for the same thing => billing
  can you resend the invoice from november => billing
  do you take apple pay => billing
  the reset link for my password never came => account_change
  got married, need my name changed on the account => account_change
  keep getting an error when I upload a photo => tech_support
  search is broken on mobile => tech_support
  the basket empties itself => tech_support
  just let me talk to someone => human_help
  is the jacket waterproof => none
  do you have a shop in Leeds => none
  I love your products => none
  # en-US energy
  I'd like to give you my meter reading => meter_reading
  my meter says 48213 => meter_reading
  we have no power => power_cut
  lights went out in the whole street => power_cut
  is there an outage in my area => power_cut
  I'm moving out on the 30th => moving_home
  just bought a flat, need to set up the electric => moving_home
  is there a cheaper tariff => switch_tariff
  I want to go on a fixed rate => switch_tariff
  can't afford this month's bill => payment_help
  could I pay in instalments => payment_help
  do you fit solar panels => none
  your engineer was lovely => none
  what are your opening times => none
  # en-US order_id
  think it's 99-1044 => 99-1044
  ref is GB77120, placed last week => GB77120
  #55021 => 55021
  hmm the confirmation has 8841-22 on it => 8841-22
  I deleted the email => <request>
  I don't remember it sorry => <unsure>
  can you look it up by my name? => <request>
  my card number is 4111111111111111 => <invalid>
  # en-US full_name
  Oluwaseun Adebayo => Oluwaseun Adebayo
  hey it's Mia => Mia
  My full name is Jean-Luc Moreau. => Jean-Luc Moreau
  Karen, Karen Willis => Karen Willis
  yeah so I'm Raj Patel => Raj Patel
  do you really need it => <request>
  that's private => <decline>
  # en-US address
  We're at 88 Harbour View, Hull => 88 Harbour View, Hull
  14b king st => 14b king st
  deliver it to 2 The Green, Ely please => 2 The Green, Ely
  # en-US product
  the 2 litre thermos => the 2 litre thermos
  it was a desk lamp => a desk lamp
  # en-US reason
  it's way smaller than in the photo => it's way smaller than in the photo
  Arrived late, no use to me now => Arrived late, no use to me now
  # en-US amount
  like 30 bucks => 30
  £1,050.75 => 1050.75
  just under 500 => 500
  three fifty => <ambiguous>
  I make 52k before tax => 52000
  whatever I paid => <invalid>
  # en-US seats
  3 people => 3
  seven, including me => 7
  2, actually make it 3 => 3
  both of us => 2
  # en-US agreed
  yeah go on then => true
  yes thank you => true
  that would be great => true
  no thank you => false
  nope, leave it => false
  hmm not sure => <unsure>
  definitely not => false
  # en-US visit_date
  sat => 2030-01-12
  the 25th would suit me => 2030-01-25
  1 Feb => 2030-02-01
  Wednesday afternoon ideally => 2030-01-09
  Thursday is no good for me => <invalid>
  asap => <invalid>
  # en-US loss_date
  three days ago => 2030-01-04
  new year's eve => 2029-12-31
  12/30 => 2029-12-30
  # en-US email
  sure: D.OKORO@uni.ac.uk => d.okoro@uni.ac.uk
  I don't use email => <request>
  # en-US phone
  it's 646-555-0123 (mobile) => +16465550123
  # en-US cause
  the first => fire
  theft unfortunately => theft
  a pipe burst => water_damage
`;

it('reads most messages that it was not tuned on, and seldom acts on a wrong reading', () => {
  const rows = rowsOf(UNTUNED).map(([locale, asked, text, label]) => ({
    text,
    label,
    got: read(asked, text, locale),
  }));
  const missed = rows.filter(({ label, got }) => label !== got);
  const wrong = missed.filter(({ got }) => got !== 'none' && !got.startsWith('<'));
  expect(missed.length).toBeLessThanOrEqual(15);
  expect(wrong.length).toBeLessThanOrEqual(4);
});

it.each([
  '1,',
  '1 ',
  'a',
  'a@',
  'a.',
  'order ',
  'my name is A ',
  'speak to a ',
  'no ',
  '(1',
  "l'",
  ' ',
  'order 1 ',
  'human ',
  'not 1, ',
  'the 1st ',
  'phone is 1 ',
  'Al, I want ',
])('reads a message of 16,000 characters made of "%s" for every kind of field', (piece) => {
  const text = piece.repeat(16_000 / piece.length);
  for (const asked of form.fields) {
    const question = { ...base, locale: 'en-US', text, agent: desk, open: form.fields, asked };
    expect(understandByWords(question).act).toBeDefined();
  }
});
