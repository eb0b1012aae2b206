import { useState, type ReactNode } from 'react';
import { Field } from './forms';

/** A form's `decision`: one that the agent names, or another, since its rules can test for "anything else". */
export function Decision({ named, required = false }: { named: string[]; required?: boolean }): ReactNode {
  const [isOther, setOther] = useState(!named.length);
  return (
    <>
      {named.length > 0 && (
        <div role="radiogroup" aria-label="Decision" className="decisions">
          {[...named, ''].map((each) => (
            <label key={each} className="choice">
              <input
                type="radio"
                name="decision"
                value={each}
                required={required}
                onChange={() => setOther(!each)}
              />
              {each || 'other'}
            </label>
          ))}
        </div>
      )}
      {isOther && (
        <Field label="Decision">
          <input name="decision" maxLength={200} required={required} />
        </Field>
      )}
    </>
  );
}
