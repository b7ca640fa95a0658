// Entry point shared by all peers; installed beside each peer's files. Loads only the transport asked for.
if (process.argv[2] === '--http') {
  const { listen } = await import('./http.js');
  listen(Number(process.argv[3]));
} else {
  await import('./stdio.js');
}
