// What the browser keeps over a reload. `browser` is shared by the tabs, and `tab` belongs to one.

const memory = (storage) => ({
  get: (key) => JSON.parse(storage.getItem(`ontograft.${key}`)),
  set: (key, value) => storage.setItem(`ontograft.${key}`, JSON.stringify(value)),
});

export const remembered = { browser: memory(localStorage), tab: memory(sessionStorage) };
