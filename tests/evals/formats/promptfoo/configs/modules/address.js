module.exports = (output) => {
  try {
    return new URL(output).protocol === "https:";
  } catch {
    return false;
  }
};
