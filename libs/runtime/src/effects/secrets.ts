import { findSecretsEffect, type SecretSearch, type Volunteered } from '@handback/engine';
import { understandByWords } from '@handback/understanding';
import { performer, type Performer } from './perform';

const secretsIn = ({ sensitive, ...message }: SecretSearch): Volunteered[] =>
  sensitive.flatMap(({ agent, fields }) => {
    const question = { ...message, agent, open: fields, filled: [], parents: [], prose: [] };
    const { answers } = understandByWords(question);
    return fields.flatMap(({ name, masking }) => {
      const reading = answers?.[name.text];
      return reading && masking ? { value: 'value' in reading ? reading.value : reading.text, masking } : [];
    });
  });

export const SECRETS_PERFORMER: Performer = performer(findSecretsEffect, (search, step) =>
  step.read(() => secretsIn(search)),
);
