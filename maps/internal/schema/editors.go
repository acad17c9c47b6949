package schema

import (
	"fmt"
	"html"
	"strings"
)

var (
	fgdTypes = map[Kind]string{
		Text: "string", Integer: "integer", Real: "float", Switch: "choices", Choice: "choices", Colour: "color1",
		Angle: "float", Target: "target_destination", TargetName: "target_source",
	}
	entTypes = map[Kind]string{
		Text: "string", Integer: "integer", Real: "real", Switch: "boolean", Choice: "string", Colour: "color",
		Angle: "angle", Target: "target", TargetName: "targetname",
	}
)

func (c *Class) isPoint() bool { return c.Box != [6]int{} }

// edited returns the keys that people type. An editor sets the origin itself.
func (c *Class) edited() []Key {
	var keys []Key
	for _, key := range c.Keys {
		if key.Kind != Point {
			keys = append(keys, key)
		}
	}
	return keys
}

// FGD returns the definitions of all classes for TrenchBroom and J.A.C.K.
func FGD() string {
	var out strings.Builder
	out.WriteString("// Flowhall's entities\n")
	for _, class := range Classes() {
		out.WriteString("\n")
		if b := class.Box; class.isPoint() {
			fmt.Fprintf(&out, "@PointClass size(%d %d %d, %d %d %d)", b[0], b[1], b[2], b[3], b[4], b[5])
		} else {
			out.WriteString("@SolidClass")
		}
		if class != World {
			fmt.Fprintf(&out, " color(%d %d %d)", class.Colour[0], class.Colour[1], class.Colour[2])
		}
		fmt.Fprintf(&out, " = %s : %q\n[\n", class.Name, class.Help)
		for _, key := range class.edited() {
			out.WriteString(key.fgd())
		}
		out.WriteString("]\n")
	}
	return out.String()
}

func (k *Key) fgd() string {
	fallback, choices := k.Default, ""
	if fallback != "" && k.Kind != Integer && k.Kind != Switch {
		fallback = `"` + fallback + `"`
	}
	if k.Kind == Switch {
		choices = "\t\t0 : \"Off\"\n\t\t1 : \"On\"\n"
	}
	for _, choice := range k.Choices {
		choices += fmt.Sprintf("\t\t%q : %[1]q\n", choice)
	}
	if choices != "" {
		choices = " =\n\t[\n" + choices + "\t]"
	}
	return fmt.Sprintf("\t%s(%s) : %[1]q : %[3]s : %q%s\n", k.Name, fgdTypes[k.Kind], fallback, k.Help, choices)
}

// ENT returns the definitions of all classes for NetRadiant.
func ENT() string {
	var out strings.Builder
	out.WriteString("<?xml version=\"1.0\"?>\n<!-- Flowhall's entities -->\n<classes>\n")
	for _, class := range Classes() {
		element, box := "group", ""
		if class.isPoint() {
			element, box = "point", fmt.Sprintf(` box="%s"`, strings.Trim(fmt.Sprint(class.Box), "[]"))
		}
		rgb := class.Colour
		fmt.Fprintf(&out, "\n<%s name=%q color=\"%.2g %.2g %.2g\"%s>\n%s\n",
			element, class.Name, float64(rgb[0])/255, float64(rgb[1])/255, float64(rgb[2])/255, box, html.EscapeString(class.Help))
		for _, key := range class.edited() {
			help, value := key.Help, ""
			if key.Choices != nil {
				help += ": " + strings.Join(key.Choices, ", ")
			}
			if key.Default != "" {
				value = fmt.Sprintf(" value=%q", key.Default)
			}
			fmt.Fprintf(&out, "<%s key=%q name=%[2]q%s>%s</%[1]s>\n", entTypes[key.Kind], key.Name, value, html.EscapeString(help))
		}
		fmt.Fprintf(&out, "</%s>\n", element)
	}
	out.WriteString("</classes>\n")
	return out.String()
}
