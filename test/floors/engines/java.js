/** Makes a JVM size itself as in a container of this many MiB and one CPU. */
export const asInContainer = (limit) => [`-XX:MaxRAM=${limit}m`, '-XX:ActiveProcessorCount=1'];

/** The arguments that run a class of the engine's jars. */
export const main = ({ home }, name, ...args) => [
  '-Djava.net.preferIPv4Stack=true',
  '-cp',
  `${home}/lib/*`,
  name,
  ...args,
];

/** For tools whose memory does not count: they only need to start fast. */
export const tool = (...args) => ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', ...main(...args)];
