export type Child = Node | string | null | false;

/** Text only ever becomes a text node, so nothing that a job is called can be markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(Object.assign(document.createElement(tag), properties), ...children);
}

export function fill<Parent extends HTMLElement>(parent: Parent, ...children: Child[]): Parent {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return parent;
}

export function link(text: string, ...route: string[]): HTMLAnchorElement {
  return element("a", { href: `#/${route.map(encodeURIComponent).join("/")}` }, text);
}

/** A heading that starts with a space stands over numbers. */
export function table(caption: string, headings: string[], rows: Child[][]): HTMLElement {
  const kind = (column: number): string => (headings[column]?.startsWith(" ") ? "number" : "");
  const head = element("tr", {}, ...headings.map((text, i) => element("th", { scope: "col", className: kind(i) }, text)));
  const body = rows.map((row) => element("tr", {}, ...row.map((cell, i) => element("td", { className: kind(i) }, cell))));
  const whole = element("table", {}, element("caption", {}, caption), element("thead", {}, head), element("tbody", {}, ...body));
  return element("div", { className: "card scroll", tabIndex: 0, role: "region", ariaLabel: caption }, whole);
}

export function facts(pairs: [string, Child][]): HTMLElement {
  const known = pairs.filter(([, value]) => Boolean(value));
  return element("dl", {}, ...known.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

export function field(label: string, control: HTMLElement): HTMLElement {
  return element("label", {}, element("span", {}, label), control);
}

export function hint(text: string, command: string): HTMLElement {
  return element("div", { className: "card" }, element("p", {}, text), element("pre", {}, command));
}

export function problem(error: unknown): HTMLElement {
  return element("p", { className: "problem", role: "alert" }, error instanceof Error ? error.message : String(error));
}

export function verdict(text: string): HTMLElement {
  const tone = ["on time", "succeeded"].includes(text) ? "good" : ["late", "failed", "refused", "crashed", "at risk"].includes(text) ? "bad" : "";
  return element("span", { className: `badge ${tone}` }, text);
}

/** Runs `action` on a click, and shows in `status` why it failed. */
export function button(text: string, status: HTMLElement, action: () => Promise<void>): HTMLButtonElement {
  const self = element("button", { type: "button" }, text);
  self.onclick = (): void => {
    self.disabled = true;
    action()
      .catch((error: unknown) => fill(status, problem(error)))
      .finally(() => (self.disabled = false));
  };
  return self;
}
