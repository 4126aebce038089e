// When the page is drawn again, and how wide its charts may be.

let draw = (): void => {};
let isPending = false;
const widths = new Map<string, number>();

/** The width of the element whose `data-measure` is this name, as last drawn. */
export function widthOf(name: string): number {
  return widths.get(name) ?? 600;
}

function measure(): boolean {
  let hasChanged = false;
  for (const element of document.querySelectorAll<HTMLElement>("[data-measure]")) {
    const name = element.dataset.measure ?? "";
    hasChanged ||= widths.get(name) !== element.clientWidth;
    widths.set(name, element.clientWidth);
  }
  return hasChanged;
}

function drawNow(): void {
  isPending = false;
  const focused = document.activeElement;
  const section = focused?.closest<HTMLElement>("section[tabindex]");
  draw();
  if (measure()) draw();
  // A link that leads away from itself must not send the keyboard back to the top.
  if (focused && !focused.isConnected) {
    (section?.isConnected ? section : document.querySelector("main"))?.focus({ preventScroll: true });
  }
}

export function redraw(): void {
  if (!isPending) queueMicrotask(drawNow);
  isPending = true;
}

export function startDrawing(how: () => void): void {
  draw = how;
  addEventListener("resize", redraw);
  redraw();
}
