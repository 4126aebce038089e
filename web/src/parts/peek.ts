// The floating details of whatever is pointed at or focused. It is drawn apart from the page, which may have ten
// thousand cells.
import { type Child, render } from "../core/dom";

const MARGIN = 8;

let shown: { anchor: Element; content: () => Child } | undefined;

export function showPeek(anchor: Element, content: () => Child): void {
  shown = { anchor, content };
  redrawPeek();
}

export function hidePeek(): void {
  shown = undefined;
  redrawPeek();
}

export function isPeekingAt(element: Element): boolean {
  return shown !== undefined && element.contains(shown.anchor);
}

export function redrawPeek(): void {
  const peek = document.getElementById("peek") as HTMLElement;
  if (!shown?.anchor.isConnected) shown = undefined;
  peek.hidden = !shown;
  render(peek, shown?.content());
  if (!shown) return;

  const box = shown.anchor.getBoundingClientRect();
  const room = document.documentElement.clientWidth - peek.offsetWidth - MARGIN;
  const left = Math.max(MARGIN, Math.min(box.left + (box.width - peek.offsetWidth) / 2, room));
  const above = box.top - MARGIN - peek.offsetHeight;
  const fitsBelow = box.bottom + MARGIN + peek.offsetHeight <= innerHeight;
  peek.style.left = `${left}px`;
  peek.style.top = `${scrollY + (fitsBelow || above < 0 ? box.bottom + MARGIN : above)}px`;
}
