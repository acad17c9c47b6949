package hall

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/flowhall/flowhall/gamestate"
	"github.com/flowhall/flowhall/hierarchy"
	"github.com/flowhall/flowhall/hosts"
	"github.com/flowhall/flowhall/maps"
)

// A Keeper holds the saved positions of the server's map, and their files.
type Keeper struct {
	root    string
	warn    func(string)
	current atomic.Pointer[gamestate.Positions]

	// mu is held from a change of the files until the live World has it too.
	mu     sync.Mutex
	folder hosts.PositionFolder
}

// NewKeeper reads a plan's positions from its folder in root.
func NewKeeper(root string, plan *maps.Plan, warn func(string)) *Keeper {
	k := &Keeper{root: root, warn: warn}
	k.load(plan)
	return k
}

// Positions returns those that are saved now.
func (k *Keeper) Positions() gamestate.Positions { return *k.current.Load() }

func (k *Keeper) load(plan *maps.Plan) {
	const maxWarnings = 20
	name := gamestate.PositionsFolder(plan)
	k.folder = hosts.PositionFolder{Path: filepath.Join(k.root, name), Offsets: plan.Reuse, Canonical: func(ref string) (string, error) {
		id, err := hierarchy.ParseID(ref)
		return id.String(), err
	}}
	list, problems := k.folder.Load()
	for _, problem := range problems[:min(len(problems), maxWarnings)] {
		k.warn(problem.Error())
	}
	if more := len(problems) - maxWarnings; more > 0 {
		k.warn(fmt.Sprintf("%d more files in %s are kept, and left out", more, k.folder.Path))
	}
	k.current.Store(new(gamestate.NewPositions(name, list)))
}

func (k *Keeper) save(change gamestate.Placed) (err error) {
	positions, fits := k.Positions().After(change)
	switch {
	case change.Folder != positions.Folder:
		return errors.New("positions are saved only on the server's own map; name this one with --map")
	case !fits:
		return fmt.Errorf("a map may have %d saved positions; reset some", hosts.MaxPositions)
	case change.At == nil:
		err = k.folder.Forget(change.Object)
	default:
		err = k.folder.Save(hosts.Position{Object: change.Object, At: *change.At})
	}
	if err != nil {
		return fmt.Errorf("the position was not saved: %w", err)
	}
	k.current.Store(&positions)
	return nil
}

func (h *House) place(change gamestate.Placed) error {
	keeper := h.config.Keeper
	keeper.mu.Lock()
	defer keeper.mu.Unlock()
	if err := keeper.save(change); err != nil {
		return err
	}
	synced := make(chan error, 1)
	err := h.insist(func(_ *gamestate.World, step func(gamestate.Message)) {
		step(change)
		h.config.Live.AfterSync(synced)
	})
	if err != nil {
		return err
	}
	return <-synced
}
