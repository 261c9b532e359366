// Shows the viewer in a frame, and carries its messages to the kernel and back.
//
// The kernel only ever answers. So it needs no thread of its own, and does nothing for a closed page.

/**
 * @typedef {{page: string, isBusy?: boolean, isClosed?: boolean}} Answer
 * @typedef {object} Model The part of anywidget's model that is used here.
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, listener: (...args: any[]) => void) => void} on
 * @property {(event: string, listener: (...args: any[]) => void) => void} off
 * @property {(content: object, callbacks: undefined, buffers: ArrayBuffer[]) => void} send
 * @typedef {(message: {page: string, kind: string}, buffers?: ArrayBuffer[]) => Promise<[Answer, DataView[]]>} Ask
 */

const PATIENCE_MS = 3000;
const WAITING = "Waiting for the kernel. If it is not running a cell, run this cell again.";

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Stands in for the WebSocket of `flamewalk open`. One exchange is in flight at a time. */
class KernelSocket {
  /** @type {number} */
  readyState = WebSocket.OPEN;
  onopen = () => {};
  onclose = () => {};
  onmessage = (/** @type {{data: ArrayBuffer}} */ _) => {};
  #page = newId();
  #kind = "open";
  /** @type {ArrayBuffer[]} */
  #requests = [];
  #isExchanging = false;
  #ask;

  /** @param {Ask} ask */
  constructor(ask) {
    this.#ask = ask;
    queueMicrotask(() => this.onopen());
  }

  /** @param {Uint8Array} bytes */
  send(bytes) {
    this.#requests.push(new Uint8Array(bytes).buffer);
    // Requests that are made together go together.
    setTimeout(() => this.#isExchanging || this.#exchange());
  }

  close() {
    if (this.readyState === WebSocket.OPEN) this.#ask({ page: this.#page, kind: "close" });
    this.readyState = WebSocket.CLOSED;
  }

  async #exchange() {
    this.#isExchanging = true;
    for (let isBusy = false; (isBusy || this.#requests.length > 0) && this.readyState === WebSocket.OPEN; ) {
      const [answer, replies] = await this.#ask({ page: this.#page, kind: this.#kind }, this.#requests.splice(0));
      if (answer.isClosed) return this.onclose();
      for (const { buffer, byteOffset, byteLength } of replies) {
        this.onmessage({ data: new Uint8Array(buffer, byteOffset, byteLength).slice().buffer });
      }
      [isBusy, this.#kind] = [Boolean(answer.isBusy), "exchange"];
    }
    this.#isExchanging = false;
  }
}

/** Every viewer of one version has the same document, so a browser tab fetches it once. */
const shared = /** @type {{flamewalkDocuments?: Map<string, string>}} */ (globalThis);
shared.flamewalkDocuments ??= new Map();
const DOCUMENTS = shared.flamewalkDocuments;

/** @returns {string} The notebook's theme, if it is one that says. A frame's `prefers-color-scheme` follows it. */
function colorScheme() {
  const { dataset, classList } = document.body;
  const isDark = dataset.jpThemeLight === "false" || classList.contains("vscode-dark") || classList.contains("dark");
  return isDark ? "dark" : "light";
}

/**
 * @param {{model: Model, el: HTMLElement}} context
 * @returns {() => void} Cleans up.
 */
function render({ model, el }) {
  const frame = Object.assign(document.createElement("iframe"), { title: "flamewalk", allow: "clipboard-write" });
  frame.style.cssText = "display: block; width: 100%; box-sizing: border-box; border: 1px solid #8884";
  frame.allowFullscreen = true;
  const notice = Object.assign(document.createElement("p"), { role: "status", textContent: WAITING, hidden: true });
  el.append(frame, notice);

  /** @type {Map<string, (answer: [Answer, DataView[]]) => void>} */
  const waiting = new Map();
  /** @type {Ask} */
  const ask = async (message, buffers = []) => {
    model.send(message, undefined, buffers);
    if (message.kind === "close") return [message, []];
    const timer = setTimeout(() => (notice.hidden = false), PATIENCE_MS);
    const answer = await new Promise((resolve) => waiting.set(message.page, resolve));
    clearTimeout(timer);
    waiting.delete(message.page);
    notice.hidden = true;
    return answer;
  };

  /** @type {Set<KernelSocket>} */
  const sockets = new Set();
  const closeAll = () => {
    for (const socket of sockets) socket.close();
    sockets.clear();
  };
  let shownLink = "";
  /** @type {Notebook} */
  const notebook = {
    link: () => (shownLink = model.get("link")),
    showLink(link) {
      shownLink = link;
      model.set("link", link);
      model.save_changes();
    },
    connect() {
      const socket = new KernelSocket(ask);
      sockets.add(socket);
      return /** @type {WebSocket} */ (/** @type {unknown} */ (socket));
    },
  };
  Object.assign(frame, { flamewalkNotebook: notebook });

  const resize = () => (frame.style.height = `${model.get("height")}px`);
  /** @type {[string, (...args: any[]) => void][]} */
  const listeners = [
    ["msg:custom", (answer, buffers) => waiting.get(answer.page)?.([answer, buffers ?? []])],
    ["change:height", resize],
    [
      "change:link",
      () => model.get("link") === shownLink || frame.contentWindow?.dispatchEvent(new Event("hashchange")),
    ],
  ];
  for (const listener of listeners) model.on(...listener);
  const followTheme = () => (frame.style.colorScheme = colorScheme());
  const theme = new MutationObserver(followTheme);
  theme.observe(document.body, { attributes: true });
  followTheme();
  resize();

  const load = async () => {
    const version = model.get("_version");
    if (!DOCUMENTS.has(version)) {
      const [, [bytes]] = await ask({ page: newId(), kind: "document" });
      DOCUMENTS.set(version, new TextDecoder().decode(bytes));
    }
    frame.srcdoc = DOCUMENTS.get(version) ?? "";
  };
  load();

  return () => {
    closeAll();
    theme.disconnect();
    for (const listener of listeners) model.off(...listener);
  };
}

export default { render };
