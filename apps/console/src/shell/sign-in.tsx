import type { ReactNode } from 'react';
import logo from '../logo.svg';
import { Field, Form } from '../ui/forms';
import { save } from './saved';

export function SignIn({ refusal }: { refusal?: string }): ReactNode {
  return (
    <main className="sign-in">
      <Form className="card" onValues={({ key, lasting }) => save('key', key, { lasting: Boolean(lasting) })}>
        <h1 className="brand">
          <img src={logo} alt="" /> Handback
        </h1>
        <Field label="API key">
          <input
            name="key"
            type="password"
            autoComplete="current-password"
            pattern="\s*[!-~]+\s*"
            required
            autoFocus
          />
        </Field>
        <label className="choice">
          <input name="lasting" type="checkbox" /> Stay signed in on this device
        </label>
        {refusal && (
          <p role="alert" className="notice bad">
            {refusal}
          </p>
        )}
        <button className="primary">Sign in</button>
        <p className="muted">
          Ask whoever runs Handback for a key. They make one with <code>handback keys create</code>.
        </p>
      </Form>
    </main>
  );
}
