// Starts the page's wasm module, and takes any files that the user gives before that has arrived.
//
// In a page that was exported as one file, every file comes from the page itself.

/** @type {Map<string | undefined, HTMLScriptElement>} */
const EMBEDDED = new Map([...document.scripts].filter((it) => it.dataset.file).map((it) => [it.dataset.file, it]));

/** The notebook that shows this page in a frame, if any. */
const NOTEBOOK = /** @type {{flamewalkNotebook?: Notebook} | null} */ (frameElement)?.flamewalkNotebook;

/**
 * @param {string} text In either alphabet.
 * @returns {Blob}
 */
function fromBase64(text) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Blob([bytes]);
}

/**
 * @param {string} name
 * @returns {Blob | undefined} Still compressed.
 */
function embeddedFile(name) {
  const element = EMBEDDED.get(name);
  return element && fromBase64(element.text);
}

/**
 * File names are the same in every build, so the cache must check each with the server.
 * @param {string} name
 * @returns {Promise<Response>}
 */
async function fetchCurrent(name) {
  const embedded = embeddedFile(name)?.stream().pipeThrough(new DecompressionStream("gzip"));
  const response = embedded ? new Response(embedded) : await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response;
}

/**
 * Compiles a module while it downloads. That needs the right type, which not every host sends.
 * @param {string} name
 * @returns {Promise<WebAssembly.Module>}
 */
async function compileCurrent(name) {
  const [response, headers] = [await fetchCurrent(name), { "content-type": "application/wasm" }];
  const isTyped = response.headers.get("content-type") === headers["content-type"];
  return WebAssembly.compileStreaming(isTyped ? response : new Response(response.body, { headers }));
}

/**
 * @param {BlobPart[]} parts
 * @returns {string}
 */
const scriptAddress = (...parts) => URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));

/**
 * @param {string} name
 * @returns {Promise<void>}
 */
async function runCurrent(name) {
  const source = await (await fetchCurrent(name)).blob();
  await new Promise((onload, reject) => {
    const src = EMBEDDED.size > 0 ? scriptAddress(source) : name;
    const onerror = () => reject(new Error(`${name} did not load`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** @typedef {[WebAssembly.Module, string, Record<string, Blob>]} WorkerFiles */

/** @type {Promise<WorkerFiles> | undefined} */
let workerFiles;

/**
 * The worker's module, its bindings, and any readers that this page holds. They are fetched once, so
 * a new worker costs no request.
 * @returns {Promise<WorkerFiles>}
 */
function fetchWorker() {
  const text = async (/** @type {string} */ name) => (await fetchCurrent(name)).text();
  // A worker may run no script but its first, so that has the bindings of the Parquet module too.
  const bindings = async () => {
    const [own, parquet] = await Promise.all(["flamewalk-worker.js", "flamewalk-parquet.js"].map(text));
    return `${own}\nconst parquetBindings = (() => { ${parquet}; return wasm_bindgen; })();`;
  };
  const readers = async () => {
    const names = [...EMBEDDED.keys()].map(String).filter((name) => name.startsWith("readers/"));
    const unpack = async (/** @type {string} */ name) => [name, await (await fetchCurrent(name)).blob()];
    return Object.fromEntries(await Promise.all(names.map(unpack)));
  };
  workerFiles ??= Promise.all([compileCurrent("flamewalk-worker_bg.wasm"), bindings(), readers()]);
  workerFiles.catch(() => (workerFiles = undefined));
  return workerFiles;
}

/** @typedef {{name: string, file: File, isInFolder: boolean}} ChosenFile */

const isHidden = (/** @type {string} */ name) => name.startsWith(".") && name !== ".ninja_log";

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<ChosenFile[]>} The files in a folder, at any depth. Hidden ones are passed over.
 */
async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    return [{ name: entry.fullPath.slice(1), file, isInFolder: true }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return (await Promise.all(entries.map(filesOf))).flat();
    entries.push(...batch.filter(({ name }) => !isHidden(name)));
  }
}

/**
 * @param {DataTransfer} data It can be read only until its event has been handled.
 * @returns {Promise<ChosenFile[]>}
 */
async function droppedFiles(data) {
  const ofItem = (/** @type {DataTransferItem} */ item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesOf(entry) : file ? [{ name: file.name, file, isInFolder: false }] : [];
  };
  return (await Promise.all([...data.items].map(ofItem))).flat();
}

/**
 * @param {HTMLInputElement} input
 * @returns {ChosenFile[]}
 */
function pickedFiles(input) {
  const files = [...(input.files ?? [])].filter((file) => !file.webkitRelativePath.split("/").slice(1).some(isHidden));
  return files.map((file) => ({ name: file.webkitRelativePath || file.name, file, isInFolder: input.webkitdirectory }));
}

/** Aborted when the module takes over from the page of `index.html`. */
const startup = new AbortController();

/** @type {Promise<ChosenFile[]>} What the user drops or picks on that page. */
const earlyFiles = new Promise((resolve) => {
  const take = (/** @type {ChosenFile[] | Promise<ChosenFile[]>} */ files) => {
    resolve(files);
    document.querySelector(".startup h1")?.replaceChildren("Opening…");
  };
  const { signal } = startup;
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  const onDrop = (/** @type {DragEvent} */ event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length) take(droppedFiles(event.dataTransfer));
  };
  addEventListener("drop", onDrop, { signal });
  const onPaste = (/** @type {ClipboardEvent} */ { clipboardData: data }) => {
    const [name, text] = ["pasted text", data?.getData("text/plain")];
    if (data?.files.length) take(droppedFiles(data));
    else if (text) take([{ name, file: new File([text], name), isInFolder: false }]);
  };
  addEventListener("paste", onPaste, { signal });
  // The file picker may still be open when the module takes over, so this listener stays.
  const listen = () => {
    const input = /** @type {HTMLInputElement | null} */ (document.querySelector(".startup input"));
    if (input?.files?.length) take(pickedFiles(input));
    input?.addEventListener("change", () => take(pickedFiles(input)));
  };
  whenParsed().then(listen);
});

Object.assign(globalThis, {
  flamewalkNotebook: NOTEBOOK,
  flamewalkFiles: { droppedFiles, pickedFiles, earlyFiles: () => earlyFiles },
});

/** @returns {Promise<unknown>} */
async function whenParsed() {
  return document.readyState !== "loading" || new Promise((done) => addEventListener("DOMContentLoaded", done));
}

/** @returns {Promise<void>} */
async function applyEmbeddedStyles() {
  for (const name of EMBEDDED.keys()) {
    if (!name?.endsWith(".css")) continue;
    const textContent = await (await fetchCurrent(name)).text();
    document.head.append(Object.assign(document.createElement("style"), { textContent }));
  }
}

/** The smallest module that uses SIMD: one function, which returns a vector of zeros. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];

/** @returns {string[]} What the viewer needs and this browser lacks. */
function missingFeatures() {
  const features = {
    "WebAssembly with SIMD": globalThis.WebAssembly?.validate(new Uint8Array(SIMD_PROBE)),
    "web workers": globalThis.Worker,
    "compression streams": globalThis.CompressionStream,
    popovers: "popover" in HTMLElement.prototype,
    "the CSS function light-dark()": CSS.supports("color", "light-dark(red, red)"),
  };
  return Object.entries(features).flatMap(([name, isThere]) => (isThere ? [] : [name]));
}

/**
 * @param {string} textContent
 * @returns {Promise<void>}
 */
async function giveUp(textContent) {
  await whenParsed();
  endStartup();
  document.body.append(Object.assign(document.createElement("p"), { role: "alert", className: "alert", textContent }));
  document.documentElement.dataset.state = "error";
}

/** @returns {void} */
function endStartup() {
  startup.abort();
  document.querySelector(".startup")?.remove();
}

/** @returns {Promise<void>} */
async function start() {
  const parts = Promise.all([
    compileCurrent("flamewalk-web_bg.wasm"),
    ...["flamewalk-web.js", "static/host.js", "static/ports.js"].map(runCurrent),
    applyEmbeddedStyles(),
    whenParsed(),
  ]);
  // The page of `flamewalk open` has a native engine, and needs a worker only for a dropped file.
  if (!document.querySelector("meta[name=flamewalk-engine]")) fetchWorker();
  const [page] = await parts;
  await wasm_bindgen({ module_or_path: page });
  endStartup();
}

const missing = missingFeatures().join(", and ");
if (missing) {
  giveUp(`flamewalk needs ${missing}, which this browser lacks or has turned off. Try a current Chrome or Firefox.`);
} else {
  start().catch((error) => giveUp(`flamewalk could not start (${error}). All its files must be served over HTTP.`));
}
