const LENGTH = 2;
export default function (output) {
  return output.length === LENGTH;
}
