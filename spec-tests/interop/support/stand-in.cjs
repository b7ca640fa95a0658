// Preloaded into the programs of the manual. What they fetch from an outside host goes to the test's own server at
// STAND_IN instead, with the URL as its path, and no socket leaves loopback.
require('./loopback.cjs');

const send = globalThis.fetch;
globalThis.fetch = async (url, options) => {
  const response = await send(`${process.env.STAND_IN}/${encodeURIComponent(url)}`, options);
  return new Response(response.body, response);
};
