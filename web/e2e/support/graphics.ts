/** Gets the antialiased picture of a graphics card from the software renderer, however slowly. */
export function poseAsGraphicsCard(): void {
  const unmaskedRenderer = 0x9246;
  const { getParameter } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.getParameter = function (name) {
    return name === unmaskedRenderer ? "a graphics card" : getParameter.call(this, name);
  };
}
