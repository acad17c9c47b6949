package maps

import (
	"strings"
	"testing"
)

func TestMisspeltKeysOfEveryClassAreNamedOnce(t *testing.T) {
	text := Starter{2, 2, 2, 2}.Text()
	checkEdits(t, text,
		change(`MiddleLevelRoom"`, `MiddleRoom"`, `"numEntsPerMiddleRoom" => did you mean "numEntsPerMiddleLevelRoom"?`),
		change(`PerReusableRoom"`, `PerRoom"`, `"numEntsPerRoom" => did you mean "numEntsPerReusableRoom"?`),
		change(`"target" "top"`, `"traget" "top"`, `"traget" => did you mean "target"?`),
		change(`"info_player_start"`, `"info_player_start" "angel" "90"`, `"classname" => did you mean "angle"?`),
	)
	checkEdits(t, strings.ReplaceAll(text, "info_host", "node"),
		change(`"roomReuse" "1"`, `"roomReuse" "1" "hostClas" "node"`, `"roomReuse" => did you mean "hostClass"?`))
}
