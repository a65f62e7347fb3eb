// A JVM property such as `-Djavax.net.ssl.keyStorePassword=...` may share a variable with the heap's size.
const NAME = String.raw`-D[^\s=]{0,200}?(?:pass|pwd|secret|token|credential|key|jaas)[^\s=]{0,200}`;
// Quotes go around the whole option, or around parts of its value.
const SECRET_PROPERTY = new RegExp(
  String.raw`(?<!\S)(?:("${NAME}=)[^"]*|('${NAME}=)[^']*|(${NAME}=)(?:"[^"]*"|'[^']*'|\S)*)`,
  'gi',
);

/** JVM options with another value for each property whose name suggests a secret. */
export function replaceSecretProperties(options: string, replacement: (property: string) => string): string {
  return options.replace(
    SECRET_PROPERTY,
    (property, doubleQuoted?: string, singleQuoted?: string, bare?: string) =>
      `${doubleQuoted ?? singleQuoted ?? bare}${replacement(property)}`,
  );
}
