// The two ways to reach an engine, behind one interface for `web/src/client/connection.rs`.
//
// `onmessage` gets a message, or else a string that says why no more will come. The string is empty
// if the cause is not known.

/**
 * @typedef {object} Port
 * @property {(message: unknown) => void} onmessage
 * @property {(message: any) => void} post
 * @property {() => void} loadParquet Gets the engine ready to write Parquet, before any later message.
 * @property {() => void} close
 */

/** The local server sends something every two seconds. One large message can take longer. */
const MAX_SILENCE_MS = 15_000;

/**
 * @typedef {object} Recipe What a worker is made from.
 * @property {string} url Its script.
 * @property {WebAssembly.Module} module
 * @property {string} site The address that readers are relative to.
 * @property {Record<string, Blob>} readers The readers that need no download.
 */

/**
 * Runs in the page and, from its source text, in each worker, which may start helpers of its own.
 * @param {Recipe} recipe
 * @returns {Worker}
 */
function startWorker(recipe) {
  const worker = new Worker(recipe.url);
  worker.postMessage(recipe);
  return worker;
}

/**
 * Runs in a worker, from its source text. It links a format's reader into the worker's module, and
 * blocks meanwhile, since the load can do nothing else.
 * @param {Recipe} recipe
 * @param {WebAssembly.Exports} main
 * @param {Set<string>} linked The modules that are in place. Readers have some in common.
 * @param {[string, ...[string, number][]]} reader Its file, and the name and size of each module in that.
 * @returns {string | undefined} The cause of a failure.
 */
function loadReader({ site, readers }, main, linked, [file, ...modules]) {
  const download = () => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
    request.open("GET", new URL(file, site), false);
    request.send();
    if (request.status !== 200) throw new Error(`${file}: ${request.status} ${request.statusText}`);
    return request.response;
  };
  if (modules.every(([name]) => linked.has(name))) return;
  try {
    let [bytes, end] = [readers[file] ? new FileReaderSync().readAsArrayBuffer(readers[file]) : download(), 0];
    for (const [name, size] of modules) {
      const code = new Uint8Array(bytes, end, size);
      if (!linked.has(name)) new WebAssembly.Instance(new WebAssembly.Module(code), { __wasm_split: main });
      linked.add(name);
      end += size;
    }
  } catch (error) {
    return error instanceof DOMException ? "the site did not answer" : /** @type {Error} */ (error).message;
  }
}

/** Runs in each worker, after its bindings, which end in the table `READER_FILES`. */
const WORKER_MAIN = `
onunhandledrejection = (event) => reportError(event.reason);
globalThis.flamewalkParquetFile = () => new parquetBindings.ParquetFile();
addEventListener("message", (event) => {
  if (!event.data.parquet) return;
  event.stopImmediatePropagation();
  parquetBindings.initSync({ module: event.data.parquet });
});
onmessage = ({ data }) => {
  globalThis.flamewalkStartWorker = () => (${startWorker})(data);
  const [main, linked] = [wasm_bindgen.initSync({ module: data.module }), new Set()];
  globalThis.flamewalkLoadReader = (id) => (${loadReader})(data, main, linked, READER_FILES[id]);
};`;

/** @type {string | undefined} */
let workerScript;

Object.assign(globalThis, {
  flamewalkPorts: {
    /** @returns {Port} */
    toWorker() {
      let started = fetchWorker().then(
        ([module, bindings, readers]) => {
          workerScript ??= scriptAddress(bindings, WORKER_MAIN);
          const worker = startWorker({ url: workerScript, module, site: document.baseURI, readers });
          worker.onmessage = ({ data }) => port.onmessage(data);
          worker.onerror = () => port.onmessage("");
          return worker;
        },
        (error) => void port.onmessage(`a part of the viewer did not load (${error}). Try again`),
      );
      /** @type {Port} */
      const port = {
        onmessage() {},
        post: (message) => started.then((worker) => worker?.postMessage(message)),
        loadParquet() {
          // If this fails, the export says so.
          const compiled = compileCurrent("flamewalk-parquet_bg.wasm").catch(() => {});
          started = Promise.all([started, compiled]).then(([worker, parquet]) => {
            if (parquet) worker?.postMessage({ parquet });
            return worker;
          });
        },
        close() {
          port.onmessage = () => {};
          started.then((worker) => worker?.terminate());
        },
      };
      return port;
    },

    /**
     * @param {string} url
     * @returns {Port}
     */
    toSocket(url) {
      const socket = NOTEBOOK?.connect() ?? new WebSocket(url.replace(/^http/, "ws"));
      socket.binaryType = "arraybuffer";
      const opened = new Promise((onopen) => Object.assign(socket, { onopen }));
      // Inflating is asynchronous, and messages must stay in order.
      let [delivered, timer] = [Promise.resolve(), 0];
      const end = () => {
        delivered = delivered.then(() => {
          const { onmessage } = port;
          port.close();
          onmessage("");
        });
      };
      const expectMore = () => {
        clearTimeout(timer);
        // A kernel sends nothing unasked, and is silent while it runs a cell.
        if (!NOTEBOOK) timer = setTimeout(end, MAX_SILENCE_MS);
      };
      socket.onclose = end;
      socket.onmessage = ({ data }) => {
        expectMore();
        const [[isDeflated], body] = [new Uint8Array(data, 0, 1), data.slice(1)];
        const inflate = () => new Response(body).body?.pipeThrough(new DecompressionStream("deflate-raw"));
        const bytes = isDeflated ? new Response(inflate()).arrayBuffer() : body;
        delivered = delivered.then(async () => {
          const message = new Uint8Array(await bytes);
          port.onmessage(message);
        });
      };
      expectMore();
      /** @type {Port} */
      const port = {
        onmessage() {},
        post: ([bytes]) => opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(bytes)),
        loadParquet() {},
        close() {
          port.onmessage = () => {};
          clearTimeout(timer);
          socket.close();
        },
      };
      return port;
    },
  },
});
