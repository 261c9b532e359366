// The browser services that take callbacks or streams, each as one promise for `web/src/browser/host.rs`.

/**
 * Runs one request on the store of recent files, and waits until it is on disk.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} ask
 * @returns {Promise<any>}
 */
function withRecentFiles(mode, ask) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("flamewalk", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "id" });
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("files", mode);
      const request = ask(transaction.objectStore("files"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

Object.assign(globalThis, {
  flamewalkHost: {
    fromBase64,
    embeddedFile,
    hasEmbeddedFile: (/** @type {string} */ name) => EMBEDDED.has(name),

    /** @param {string} name */
    siteFile: async (name) => (await fetchCurrent(name)).blob(),

    /** @type {(blob: Blob, write: (chunk: Uint8Array) => void) => Promise<void>} */
    eachChunk: (blob, write) => blob.stream().pipeTo(new WritableStream({ write })),

    /**
     * Reads a blob once into a new one, which cannot change.
     * @param {Blob} blob
     * @param {boolean} shouldGzip
     * @param {(chunk: Uint8Array) => void} onChunk Sees the bytes as they were read.
     * @param {AbortSignal} signal
     */
    pack(blob, shouldGzip, onChunk, signal) {
      const tap = new TransformStream({
        transform(chunk, output) {
          onChunk(chunk);
          output.enqueue(chunk);
        },
      });
      const bytes = blob.stream().pipeThrough(tap, { signal });
      return new Response(shouldGzip ? bytes.pipeThrough(new CompressionStream("gzip")) : bytes).blob();
    },

    /** @type {(blob: Blob, maxBytes: number) => Promise<string>} */
    async unpackedText(blob, maxBytes) {
      const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
      const isGzip = first === 0x1f && second === 0x8b;
      let size = 0;
      const limit = new TransformStream({
        transform(chunk, output) {
          size += chunk.length;
          if (size > maxBytes) throw new Error(`it is over ${maxBytes / 1e6} MB`);
          output.enqueue(chunk);
        },
      });
      const bytes = isGzip ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob.stream();
      const chunks = /** @type {BlobPart[]} */ ([]);
      await bytes.pipeThrough(limit).pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
      return new Blob(chunks).text();
    },

    /** @param {Blob} blob */
    toBase64: (blob) =>
      new Promise((resolve, reject) => {
        const reader = new FileReader();
        reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
        reader.onerror = () => reject(reader.error);
        reader.readAsDataURL(blob.slice());
      }),

    /**
     * Only this older interface reports how an upload is going. If nothing answers, the status is 0.
     * @param {string} method
     * @param {string} url
     * @param {string} bearer
     * @param {Blob | undefined} body
     * @param {(bytes: number) => void} onSent
     * @param {AbortSignal} signal
     */
    request: (method, url, bearer, body, onSent, signal) =>
      new Promise((resolve) => {
        signal.throwIfAborted();
        const request = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
        request.open(method, url);
        if (bearer) request.setRequestHeader("authorization", `Bearer ${bearer}`);
        if (body) request.upload.onprogress = ({ loaded }) => onSent(loaded);
        signal.addEventListener("abort", () => request.abort());
        request.onloadend = () =>
          resolve({ status: request.status, url: request.responseURL, body: request.response ?? new Blob() });
        request.send(body);
      }),

    /** @param {number} milliseconds */
    sleep: (milliseconds) => new Promise((done) => setTimeout(done, milliseconds)),

    /** @param {string | undefined} id */
    async recentFiles(id) {
      /** @type {{ blob: Blob | ArrayBuffer }[]} */
      const records = await withRecentFiles("readonly", (store) => store.getAll(id));
      return records.map((it) => (it.blob instanceof Blob ? it : { ...it, blob: new Blob([it.blob]) }));
    },

    /**
     * A file that is there already is left alone. Its id is its checksum.
     * @type {(id: string, name: string, blob: Blob) => Promise<unknown>}
     */
    keepFile(id, name, blob) {
      const add = (/** @type {Blob | ArrayBuffer} */ blob) =>
        withRecentFiles("readwrite", (store) => {
          const counting = store.count(id);
          counting.onsuccess = () => counting.result || store.add({ id, name, blob, used: Date.now() });
          return counting;
        });
      // A private window of WebKit stores bytes, but no blobs.
      return add(blob).catch(async () => add(await blob.arrayBuffer()));
    },

    /** @param {string} id */
    forgetFile: (id) => withRecentFiles("readwrite", (store) => store.delete(id)),
  },
});
