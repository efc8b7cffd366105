import { type ComponentChildren, createPortal, type JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useAction } from '../state/action.ts';
import { useSession } from '../state/session.ts';
import { type Fields, withFields } from './form.tsx';
import { ErrorNotice } from './states.tsx';

type Look = 'primary' | 'danger';

interface ChangeButtonProps {
  label: string;
  look?: Look;
  dialog(close: () => void): JSX.Element;
}

/** A button that opens a dialog. A read-only dashboard has none. */
export function ChangeButton({ label, look, dialog }: ChangeButtonProps): JSX.Element | null {
  const { identity } = useSession();
  const [open, setOpen] = useState(false);
  if (identity.read_only) return null;
  return (
    <>
      <button type="button" class={look} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open &&
        createPortal(
          dialog(() => setOpen(false)),
          document.body,
        )}
    </>
  );
}

export interface ChangeProps {
  title: string;
  /** On the button that makes the change. */
  verb: string;
  danger?: boolean;
  wide?: boolean;
  disabled?: boolean;
  /** Makes the change, and says what it did. The signal aborts when the dialog closes. */
  change(fields: Fields, signal: AbortSignal): Promise<string>;
  children: ComponentChildren;
}

/** Stays open, with what was typed, until the change has been made. */
export function ChangeDialog(props: ChangeProps & { close(): void }): JSX.Element {
  const { changed } = useSession();
  const action = useAction();
  const dialog = useRef<HTMLDialogElement>(null);
  const [closed] = useState(() => new AbortController());
  const titleId = useId();

  useLayoutEffect(() => {
    dialog.current?.showModal();
    return () => closed.abort();
  }, []);

  async function submit(fields: Fields): Promise<void> {
    changed(await props.change(fields, closed.signal));
    dialog.current?.close();
  }

  return (
    <dialog ref={dialog} class={props.wide ? 'wide' : undefined} aria-labelledby={titleId} onClose={props.close}>
      <form class="stack" onSubmit={withFields((fields) => action.run(() => submit(fields)))}>
        <h2 id={titleId}>{props.title}</h2>
        {props.children}
        <ErrorNotice error={action.error} />
        <footer class="row">
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button
            type="submit"
            class={props.danger ? 'primary danger' : 'primary'}
            disabled={props.disabled}
            aria-busy={action.busy}
          >
            {props.verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button and its dialog, for a change that loads nothing first. */
export function Change({ label, primary, ...props }: ChangeProps & { label: string; primary?: boolean }): JSX.Element {
  const look = props.danger ? 'danger' : primary ? 'primary' : undefined;
  return <ChangeButton label={label} look={look} dialog={(close) => <ChangeDialog {...props} close={close} />} />;
}
