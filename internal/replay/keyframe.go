package replay

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/flowhall/flowhall/gamestate"
)

// A Hash identifies the state of a World under one version of the rules.
type Hash struct {
	Rules uint16
	Sum   [sha256.Size]byte
}

// HashOf returns the Hash of a World's snapshot.
func HashOf(snapshot []byte) Hash { return Hash{gamestate.Rules, sha256.Sum256(snapshot)} }

const hashLen = 2 + sha256.Size

// encodeState returns the state of a keyframe: the hash, then the snapshot.
func encodeState(snapshot []byte) []byte {
	hash := HashOf(snapshot)
	state := make([]byte, 0, hashLen+len(snapshot)/2)
	return packer().EncodeAll(snapshot, append(binary.BigEndian.AppendUint16(state, hash.Rules), hash.Sum[:]...))
}

// storedHash returns the Hash in a keyframe's state.
func storedHash(state []byte) Hash {
	if len(state) < hashLen {
		return Hash{}
	}
	return Hash{binary.BigEndian.Uint16(state), [sha256.Size]byte(state[2:])}
}

func unpackState(state []byte) (snapshot []byte, err error) {
	if len(state) < hashLen {
		return nil, errors.New("a keyframe is too short")
	}
	return unpacker().DecodeAll(state[hashLen:], nil)
}

func restoreState(state []byte) (*gamestate.World, error) {
	snapshot, err := unpackState(state)
	if err != nil {
		return nil, err
	}
	return gamestate.Restore(snapshot)
}
