import { createContext, type JSX } from "preact";
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Schemas } from "../api";
import { Note, Problem, type Content } from "./basics";

export const Me = createContext<Schemas["Caller"] | undefined>(undefined);

interface ActionProps {
  label: string;
  act: () => Promise<unknown>;
}

/** A button that shows that it is at work, and why it failed. */
export function Action({ label, act }: ActionProps): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const me = useContext(Me);
  const press = (): void => {
    setBusy(true);
    setError(undefined);
    act().catch(setError).finally(() => setBusy(false));
  };
  if (me && me.role !== "operate") return <Note>You may only view, so you cannot {label.toLowerCase()}.</Note>;
  return (
    <>
      <button type="button" disabled={isBusy} onClick={press}>{label}</button>
      {isBusy && <span class="busy" role="status">Working…</span>}
      {error && <Problem>{error.message}</Problem>}
    </>
  );
}

function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: Content }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return <dialog ref={dialog} class="card" aria-label={title} onClose={onClose}><h2>{title}</h2>{children}</dialog>;
}

/** It first asks `question`, with the children as what the user should know. */
export function ConfirmedAction(props: ActionProps & { question: string; yes: string; children: Content }): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  return (
    <>
      <Action label={props.label} act={async () => setAsking(true)} />
      {isAsking && (
        <Dialog title={props.question} onClose={close}>
          {props.children}
          <div class="controls">
            <button type="button" class="quiet" onClick={close}>Go back</button>
            <Action label={props.yes} act={() => props.act().then(close)} />
          </div>
        </Dialog>
      )}
    </>
  );
}
