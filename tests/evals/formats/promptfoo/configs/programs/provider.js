module.exports = class {
  constructor(options) {
    this.end = options.config.end;
  }
  id() {
    return "javascript";
  }
  async callApi(prompt, context) {
    if (context.vars.say === "error") throw new Error("It broke.");
    return { output: prompt.slice(5) + this.end };
  }
};
