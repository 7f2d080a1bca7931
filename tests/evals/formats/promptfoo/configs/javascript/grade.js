module.exports = async (output) => ({ pass: output.length === 1, score: 1, reason: "one letter" });
module.exports.isLong = (output, { config }) => output.length >= config.least;
module.exports.upper = (output) => output.toUpperCase();
