package maps

import (
	"github.com/flowhall/flowhall/maps/internal/schema"
)

// FGD returns the entity definitions for TrenchBroom and J.A.C.K.
func FGD() string { return schema.FGD() }

// ENT returns the entity definitions for NetRadiant.
func ENT() string { return schema.ENT() }
