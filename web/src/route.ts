import { useEffect, useState } from "preact/hooks";
import type { Fields } from "./api";

/** All that a page is asked to show is in its address: #/SECTION/NAME?FIELDS */
export interface Place {
  section: string;
  name?: string;
  fields: Fields;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function here(): Place {
  const [path = "", query] = location.hash.split("?");
  const [, section = "", name] = path.split("/");
  return { section, name: name ? decoded(name) : undefined, fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function address(section: string, name?: string, fields: Fields = {}): string {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== "")).toString();
  return `#/${section}${name === undefined ? "" : `/${encodeURIComponent(name)}`}${query && `?${query}`}`;
}

/** With no new entry in the browser's history. */
export function moveTo(target: string): void {
  history.replaceState(null, "", target);
  dispatchEvent(new Event("hashchange"));
}

export function setFields(changes: Fields): void {
  const { section, name, fields } = here();
  moveTo(address(section, name, { ...fields, ...changes }));
}

export function usePlace(): Place {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return here();
}
