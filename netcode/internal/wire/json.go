package wire

import (
	"encoding/json"

	"github.com/flowhall/flowhall/gamestate/view"
)

// EncodeCommand returns the message for a Command.
func EncodeCommand(command view.Command) ([]byte, error) { return encodeJSON(TypeCommand, command) }

// ParseCommand decodes a Command.
func ParseCommand(message []byte) (view.Command, error) {
	return parseJSON[view.Command](message, TypeCommand, "command")
}

// EncodeUpdate returns the message for an Update.
func EncodeUpdate(update view.Update) ([]byte, error) { return encodeJSON(TypeUpdate, update) }

// ParseUpdate decodes an Update.
func ParseUpdate(message []byte) (view.Update, error) {
	return parseJSON[view.Update](message, TypeUpdate, "update")
}

func encodeJSON(messageType Type, value any) ([]byte, error) {
	body, err := json.Marshal(value)
	return append([]byte{byte(messageType)}, body...), err
}

func parseJSON[T any](message []byte, want Type, name string) (T, error) {
	var value T
	r := newReader(message, want)
	if err := json.Unmarshal(r.Take(len(r.Rest)), &value); err != nil {
		r.fail(err)
	}
	return value, r.finish(name)
}
