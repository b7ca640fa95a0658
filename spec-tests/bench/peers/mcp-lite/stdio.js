// Stands in for a transport that mcp-lite lacks.
console.error('mcp-lite has no stdio transport; pass --http PORT');
process.exit(2);
