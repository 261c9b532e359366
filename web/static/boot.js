// Starts the page's wasm module, and gives it a way to start workers.
//
// The worker's module is compiled once, here, and each worker starts from a Blob. So a new worker
// costs no request, and a deploy cannot pair a page that is already open with a newer worker.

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
 * File names are the same in every build, so the cache must check each with the server.
 * @param {string} name
 * @returns {Promise<ArrayBuffer>}
 */
async function fetchCurrent(name) {
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response.arrayBuffer();
}

/**
 * @param {string} name
 * @returns {Promise<void>}
 */
async function runCurrent(name) {
  await fetchCurrent(name);
  await new Promise((onload, reject) => {
    const onerror = () => reject(new Error(`${name} did not load`));
    document.head.append(Object.assign(document.createElement("script"), { src: name, onload, onerror }));
  });
}

/** @returns {Promise<void>} */
async function start() {
  const [page, worker, workerBindings] = await Promise.all([
    fetchCurrent("flamewalk-web_bg.wasm").then(WebAssembly.compile),
    fetchCurrent("flamewalk-worker_bg.wasm").then(WebAssembly.compile),
    fetchCurrent("flamewalk-worker.js"),
    runCurrent("flamewalk-web.js"),
  ]);
  const url = URL.createObjectURL(new Blob([workerBindings, WORKER_MAIN], { type: "text/javascript" }));
  provideWorkers({ url, module: worker });
  await wasm_bindgen({ module_or_path: page });
}

start().catch((error) => {
  const alert = Object.assign(document.createElement("p"), { role: "alert", className: "alert" });
  alert.textContent = `flamewalk could not start (${error}). It must be served over HTTP, to a browser with WebAssembly SIMD: Chrome, Firefox or Safari from 2024 on.`;
  document.body.append(alert);
  document.documentElement.dataset.state = "error";
});
