// Starts the page's wasm module, and gives it a way to start workers.
//
// The worker's module is compiled once, here, and each worker starts from a Blob, so a new worker
// costs no request. In a page that was exported as one file, every file comes from the page itself.

/** @type {Map<string | undefined, HTMLScriptElement>} */
const EMBEDDED = new Map([...document.scripts].filter((it) => it.dataset.file).map((it) => [it.dataset.file, it]));

/**
 * Runs in the page and, from its source text, in each worker, which may start helpers of its own.
 * @param {{url: string, module: WebAssembly.Module}} recipe
 * @returns {void}
 */
function provideWorkers(recipe) {
  Object.assign(globalThis, {
    flamewalkStartWorker() {
      const worker = new Worker(recipe.url);
      worker.postMessage(recipe);
      return worker;
    },
  });
}

/** Runs in each worker, after its bindings. */
const WORKER_MAIN = `
onunhandledrejection = (event) => reportError(event.reason);
onmessage = ({ data }) => {
  (${provideWorkers})(data);
  wasm_bindgen.initSync({ module: data.module });
};`;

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
 * @returns {Promise<ArrayBuffer>}
 */
async function fetchCurrent(name) {
  const embedded = embeddedFile(name)?.stream().pipeThrough(new DecompressionStream("gzip"));
  const response = embedded ? new Response(embedded) : await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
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
  const source = await fetchCurrent(name);
  await new Promise((onload, reject) => {
    const src = EMBEDDED.size > 0 ? scriptAddress(source) : name;
    const onerror = () => reject(new Error(`${name} did not load`));
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}

/** @returns {Promise<{url: string, module: WebAssembly.Module}>} */
async function fetchWorker() {
  const [module, bindings] = await Promise.all([
    fetchCurrent("flamewalk-worker_bg.wasm").then(WebAssembly.compile),
    fetchCurrent("flamewalk-worker.js"),
  ]);
  return { url: scriptAddress(bindings, WORKER_MAIN), module };
}

/** @returns {Promise<void>} */
async function applyEmbeddedStyles() {
  for (const name of EMBEDDED.keys()) {
    if (!name?.endsWith(".css")) continue;
    const textContent = new TextDecoder().decode(await fetchCurrent(name));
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
 * @returns {void}
 */
function giveUp(textContent) {
  document.body.append(Object.assign(document.createElement("p"), { role: "alert", className: "alert", textContent }));
  document.documentElement.dataset.state = "error";
}

/** @returns {Promise<void>} */
async function start() {
  const [page, recipe] = await Promise.all([
    fetchCurrent("flamewalk-web_bg.wasm").then(WebAssembly.compile),
    fetchWorker(),
    runCurrent("flamewalk-web.js"),
    runCurrent("static/host.js"),
    applyEmbeddedStyles(),
  ]);
  provideWorkers(recipe);
  await wasm_bindgen({ module_or_path: page });
}

const missing = missingFeatures().join(", and ");
if (missing) {
  giveUp(`flamewalk needs ${missing}, which this browser lacks or has turned off. Try a current Chrome or Firefox.`);
} else {
  start().catch((error) => giveUp(`flamewalk could not start (${error}). All its files must be served over HTTP.`));
}
