import type { ReactNode } from 'react';

export const Field = ({ label, children }: { label: string; children: ReactNode }): ReactNode => (
  <label className="field">
    <span>{label}</span>
    {children}
  </label>
);

interface SelectProps {
  label: string;
  value?: string;
  /** Values, or their titles by value. */
  options: readonly string[] | Record<string, string>;
  /** The title of the choice of none. */
  any?: string;
  onChange(value?: string): void;
}

export function Select({ label, value = '', options, any, onChange }: SelectProps): ReactNode {
  const choices = Array.isArray(options) ? options.map((each) => [each, each]) : Object.entries(options);
  return (
    <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value || undefined)}>
      {any && <option value="">{any}</option>}
      {choices.map(([choice, title]) => (
        <option key={choice} value={choice}>
          {title}
        </option>
      ))}
    </select>
  );
}

interface FormProps {
  className?: string;
  children: ReactNode;
  /** Trimmed, and without the fields left empty. */
  onValues(values: Record<string, string | undefined>): unknown;
}

/** Unlike a form with an `action`, it keeps what was typed, in case the request fails. */
export const Form = ({ className, children, onValues }: FormProps): ReactNode => (
  <form
    className={className}
    onSubmit={(event) => {
      event.preventDefault();
      const entries = [...new FormData(event.currentTarget)];
      onValues(Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim() || undefined])));
    }}
  >
    {children}
  </form>
);
