// Builds XML models from short descriptions.

export const ci = (name) => `<ci>${name}</ci>`;

export const cn = (value) => `<cn>${value}</cn>`;

export const op = (name, ...operands) => `<apply><${name}/>${operands.join('')}</apply>`;

/** `targets` are pairs of a coefficient and a name. */
export function rule(math, targets, enzyme) {
  const terms = targets.map(
    ([c, name]) => `<repartitionVariable contribution="${c}">${name}</repartitionVariable>`,
  );
  return (
    `<rule><repartitionProtocol>${terms.join('')}</repartitionProtocol>` +
    `<productionFunction><math>${math}</math></productionFunction>` +
    `${enzyme ? `<enzyme>${enzyme}</enzyme>` : ''}</rule>\n`
  );
}

export function membrane(name, variables, rules = [], children = []) {
  const memory = Object.entries(variables).map(
    ([each, value]) => `<variable initialValue="${value}">${each}</variable>`,
  );
  return (
    `<membrane name="${name}"><region><memory>${memory.join('')}</memory>\n` +
    `<rulesList>${rules.join('')}</rulesList></region><children>${children.join('')}</children></membrane>\n`
  );
}

export const system = (outermost, extra = '') => `<membraneSystem>\n${outermost}${extra}</membraneSystem>\n`;
