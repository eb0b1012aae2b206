import type { Question, Understanding } from '@handback/engine';
import { derived, intentsTestedBy, type Agent, type Field } from '@handback/language';
import { fillForm } from './answers/form';
import { profileOf } from './answers/profile';
import type { Reply, Topic } from './answers/reply';
import { classify } from './intents';
import { languageOf, type Language } from './languages/language';
import { once } from './lazy';
import { hasDigit, messageOf, type Message } from './message';
import { proseHolds } from './prose';
import { asksForPerson, speechOf, type Speech } from './speech';

type Act = Understanding['act'];

/** The act of a message that is only a formula, and so answers nothing. */
function formulaAct({ text }: Message, speech: Speech, language: Language, asked?: Field): Act | undefined {
  const { formulas, bare, opener, yes } = speech;
  if (!formulas.length) return undefined;
  const profile = asked && profileOf(asked, language);
  if (bare && asked?.type === 'boolean' && yes !== undefined) return undefined;
  const said = text.trim().toLowerCase();
  if (asked?.options.some((option) => option.toLowerCase() === said)) return undefined;
  // "I don't know, maybe 500" is an answer, and so is a story that starts "I don't know why".
  const goesOn = !bare && (hasDigit(text) || opener !== undefined || profile?.kind === 'story');
  if (formulas.includes('unsure') && !goesOn && (bare || asked)) return 'unsure';
  if (!bare) return undefined;
  if (formulas.includes('decline')) return 'decline';
  if (formulas.includes('bye')) return 'sign_off';
  if (formulas.includes('thanks') && !formulas.includes('yes'))
    return asked && yes === false ? 'decline' : 'sign_off';
  if (formulas.includes('greeting') && yes === undefined) return 'greeting';
  const takesIt =
    !profile ||
    profile.kind === 'typed' ||
    (profile.kind !== 'code' && !profile.isOpen) ||
    (profile.kind === 'story' && yes === false);
  // One letter may be a size or an initial.
  return takesIt || said.length === 1 ? undefined : 'unsure';
}

function remarkOf({ formulas, yes }: Speech): Understanding['remark'] {
  if (yes === false || formulas.includes('bye')) return 'done';
  return formulas.includes('yes') ? 'yes' : yes ? 'okay' : undefined;
}

/** For each agent that a parent routes to, the intents that lead there. */
const intentsByTarget = derived(
  (parent: Agent): Set<string> =>
    new Set(
      parent.routes.flatMap((route) => intentsTestedBy(route).map(({ text }) => `${route.to.text} ${text}`)),
    ),
);

/** Reads a message with no model. */
export function understandByWords(question: Question): Understanding {
  const { text, agent, parents, asked, prose } = question;
  const language = languageOf(question.locale);
  const message = messageOf(text);
  const speech = speechOf(message, language);
  const formula = formulaAct(message, speech, language, asked);
  const isOption = asked?.options.some((option) => option.toLowerCase() === text.trim().toLowerCase());
  const wantsPerson = !isOption && asksForPerson(message, language);
  const role = wantsPerson
    ? 'person'
    : formula === 'greeting' || formula === 'sign_off'
      ? formula
      : undefined;

  const own = once(() => ({
    intent: formula && !role ? undefined : classify(agent, message, language, role),
  }));
  const matched = once(() =>
    parents.flatMap((parent): Topic[] => {
      const intent = classify(parent, message, language, role);
      if (!intent) return [];
      return [intentsByTarget(parent).has(`${agent.name.text} ${intent.category}`) ? 'same' : 'other'];
    }),
  );
  const topic = (): Topic => (own().intent || matched().includes('other') ? 'other' : matched()[0]);
  const reply: Reply = { message, speech, language, setting: question, topic };
  const { answers, correction, isRequest } = formula ? {} : fillForm(question, reply, !wantsPerson);

  const isAnswer = asked !== undefined && !isRequest && !wantsPerson && !formula;
  const asks = speech.opener !== undefined && speech.opener !== 'leadIn';
  const requests =
    wantsPerson || (asked ? isRequest : !correction && (asks || text.includes('?') || topic() !== undefined));
  const understanding: Understanding = { act: formula ?? (requests ? 'request' : 'statement') };

  // An answer such as "Bill Price" has no intent; a story or a choice may have one.
  const isPlainAnswer =
    isAnswer && !asks && asked.type !== 'enum' && profileOf(asked, language).kind !== 'story';
  if (!isPlainAnswer && own().intent) understanding.intent = own().intent;
  if (speech.bare) understanding.remark = remarkOf(speech);
  if (answers) understanding.answers = answers;
  if (correction) understanding.correction = correction;
  if (speech.yes !== undefined) understanding.yes = speech.yes;
  if (wantsPerson) understanding.wantsPerson = true;

  if (prose.length) {
    const person = !wantsPerson ? undefined : question.askedForPerson ? 'twice' : 'once';
    const isNew = understanding.act === 'request' && !question.routedByIntent && !answers;
    const holds = prose.filter((condition) =>
      proseHolds(condition, agent, { message, person, isRequest: isNew }, language),
    );
    if (holds.length) understanding.holds = holds;
  }
  return understanding;
}
