const cities = require("fs").readFileSync(`${__dirname}/cities.txt`, "utf8");
console.log("This is no part of the answer.");
module.exports = (output) => cities.includes(output);
