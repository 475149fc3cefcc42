// Usage: node run.js MODULE. Prints the stack of the module's trap.
const bytes = require('fs').readFileSync(process.argv[2]);
const env = {via_host: shares => till.pay(shares)};
const till = new WebAssembly.Instance(new WebAssembly.Module(bytes), {env}).exports;
Error.stackTraceLimit = 5;
try {
  till.ring(0);
} catch (trap) {
  console.log(trap.stack.replaceAll(__dirname, '/src'));
}
