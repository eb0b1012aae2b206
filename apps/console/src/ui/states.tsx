import type { ReactNode } from 'react';
import type { Live } from '../shell/live';

export const Empty = ({ title, children }: { title: string; children?: ReactNode }): ReactNode => (
  <div className="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Failure = ({ error, children }: { error?: Error; children?: ReactNode }): ReactNode =>
  error && (
    <p role="alert" className="notice bad">
      {error.message} {children}
    </p>
  );

/** What was last read stays on show under a failure to read it again. */
export function Loaded<Data>({
  live: { data, error, mutate },
  children,
}: {
  live: Live<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  return (
    <>
      <Failure error={error}>
        <button onClick={() => void mutate()}>Try again</button>
      </Failure>
      {data !== undefined
        ? children(data)
        : !error && (
            <p role="status" className="empty loading">
              Loading…
            </p>
          )}
    </>
  );
}
