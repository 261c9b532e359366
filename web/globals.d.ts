/** Declared by `flamewalk-web.js`, which wasm-bindgen writes. */
declare function wasm_bindgen(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

/** Only a worker has this. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

/** What a notebook's widget gives the page in its frame. */
interface Notebook {
  link(): string;
  showLink(link: string): void;
  connect(): WebSocket;
}
