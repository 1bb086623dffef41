import type { LookupFunction } from 'node:net';

/**
 * Resolves a name so that each connection starts at the next of its addresses. Node stays with the first that
 * accepts, and a server without a quorum accepts before it hangs up.
 */
export function rotatingLookup(): LookupFunction {
  let turn = 0;
  return (name, options, done) => {
    process.getBuiltinModule('node:dns').lookup(name, { ...options, all: true }, (error, addresses) => {
      if (error) return done(error, '');
      const rotated = [...addresses.splice(turn++ % addresses.length), ...addresses];
      return options.all ? done(null, rotated) : done(null, rotated[0].address, rotated[0].family);
    });
  };
}
