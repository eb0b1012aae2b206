import { modelParameters, modelSchemaOf, type Tool, type Values } from '@handback/language';
import { carry, type Carried } from '../memory/write';
import type { Arguments } from '../tools/arguments';
import { callTool } from '../tools/call';
import { returnOffers, routeOffers } from './control';
import { delegateOffers } from './delegates';
import { escalateOffers } from './escalate';
import { contextOffers } from './set-context';
import type { Offer, Situation } from './task';

/** The model knows a sensitive variable only by its mask, so a parameter of that name gets the value from the session. */
function argumentsOf({ turn, frame }: Situation, tool: Tool, input: Values): Arguments {
  return Object.fromEntries(
    modelParameters(tool).flatMap(({ name: { text } }): [string, Carried][] => {
      const held = carry(turn, frame, text);
      if (held.masking && held.value != null) return [[text, held]];
      return Object.hasOwn(input, text) && input[text] !== null ? [[text, { value: input[text] }]] : [];
    }),
  );
}

function toolOffers(situation: Situation): Offer[] {
  const { turn, frame, step } = situation;
  return [...turn.agentOf(frame).tools]
    .filter(([name]) => step?.tools?.some(({ text }) => text === name) ?? true)
    .map(([name, tool]) => ({
      name,
      description: tool.description ?? `Runs ${name}.`,
      parameters: modelSchemaOf(tool),
      callOf: (input) => ({ name, args: argumentsOf(situation, tool, input) }),
      *run(input) {
        const outcome = yield* callTool(turn, frame, name, argumentsOf(situation, tool, input));
        return outcome === 'held' ? 'over' : { result: outcome.result };
      },
    }));
}

const MAX_NAME_LENGTH = 64;

/** Providers refuse a whole request over one name that is too long or not plain ASCII. */
const wireName = (name: string, at: number): string =>
  /^[\w-]+$/.test(name) && name.length <= MAX_NAME_LENGTH
    ? name
    : `${name.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_LENGTH - 5)}_${at}`;

const SOURCES = [toolOffers, routeOffers, delegateOffers, returnOffers, escalateOffers, contextOffers];

/** Every tool that the model may call, in an order that is the same on each turn. */
export const offersOf = (situation: Situation): Offer[] =>
  SOURCES.flatMap((source) => source(situation)).map((offer, at) => ({
    ...offer,
    name: wireName(offer.name, at),
  }));
