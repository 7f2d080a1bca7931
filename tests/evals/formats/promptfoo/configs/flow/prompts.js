module.exports = ({ vars, provider }) => `${provider.label}, ${vars.tone}. Say: ${vars.say}`;
