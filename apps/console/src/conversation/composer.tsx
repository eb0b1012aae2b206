import { newIdempotencyKey } from '@handback/client';
import { useRef, type ReactNode } from 'react';
import { useAction } from '../shell/live';
import { useDraft } from '../ui/draft';
import { Form } from '../ui/forms';
import { Failure } from '../ui/states';

interface ComposerProps {
  /** Names the draft. */
  id: string;
  label: string;
  send(text: string, idempotencyKey: string): Promise<unknown>;
}

export function Composer({ id, label, send }: ComposerProps): ReactNode {
  const { field, edit } = useDraft(id);
  const text = field.value;
  const { busy, error, run } = useAction();
  const failed = useRef<{ text: string; key: string }>(undefined);
  const previous = useRef<Promise<unknown>>(Promise.resolve());
  const submit = async (): Promise<void> => {
    if (!text.trim()) return;
    // The first try may have arrived, so the same text goes with the same key.
    const key = failed.current?.text === text ? failed.current.key : newIdempotencyKey();
    failed.current = undefined;
    edit(() => '');
    const sending = previous.current.then(() => send(text, key));
    previous.current = sending.catch(() => {
      failed.current = { text, key };
      edit((since) => [text, since].filter(Boolean).join('\n'));
    });
    await run(() => sending);
  };
  return (
    <>
      <Failure error={error} />
      {busy && (
        <p role="status" className="notice loading">
          Sending…
        </p>
      )}
      <Form className="composer" onValues={submit}>
        <textarea
          aria-label={label}
          placeholder={label}
          rows={1}
          maxLength={16_000}
          dir="auto"
          autoFocus
          {...field}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            void submit();
          }}
        />
        <button className="primary" disabled={!text.trim()}>
          Send
        </button>
      </Form>
    </>
  );
}
