// Loaded into a process under test, to give it a wrong clock or a name server of the test's own.
const dns = require('node:dns/promises');
const { syncBuiltinESMExports } = require('node:module');

const { FAULT_SKEW_MS, FAULT_NAME_SERVER } = process.env;

if (FAULT_SKEW_MS) {
  const now = Date.now;
  const skewed = () => now() + Number(FAULT_SKEW_MS);
  globalThis.Date = new Proxy(Date, {
    construct: (Real, args) => new Real(...(args.length > 0 ? args : [skewed()])),
  });
  Date.now = skewed;
}

if (FAULT_NAME_SERVER) {
  dns.Resolver = class extends dns.Resolver {
    constructor(options) {
      super(options);
      this.setServers([FAULT_NAME_SERVER]);
    }
  };
  dns.lookup = async (name) => (await new dns.Resolver().resolve4(name)).map((address) => ({ address, family: 4 }));
  syncBuiltinESMExports();
}
