package hall

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/flowhall/flowhall/gamestate/view"
)

const (
	// maxMembers are listed to clients. Beyond that, users' first connections are.
	maxMembers = 32
	// The team is told again after so long for each member, which keeps it under
	// 2 kB a second however busy they are. Beyond smallTeam the wait grows with the
	// square, so that a crowd's list takes a tenth of what a client is sent.
	teamInterval = 120 * time.Millisecond
	smallTeam    = 10
)

// A Peer is the far end of a connection.
type Peer struct {
	Address   netip.Addr `json:"address"`
	Transport string     `json:"transport"`
}

// A Connection is a guest as everyone else knows them.
type Connection struct {
	view.Member
	Peer
	User  string    `json:"user"`
	Since time.Time `json:"since"`
	// PoolRoom is the number of their room in their hall's pool; 0 is the lobby.
	PoolRoom int `json:"pool_room"`
}

// A standing is what a guest's hall has last published of them.
type standing struct {
	Connection
	hall *hall // nil between two
	pose *view.Pose
	slot view.Slot
}

// publish tells the other halls where a guest is, by the Frame that they are shown.
func (h *hall) publish(g *guest, frame *view.Frame) {
	s := *g.standing.Load()
	s.hall, s.pose, s.slot, s.PoolRoom = h, g.visitor.Pose(), frame.Self, g.visitor.PoolRoom()
	s.Where, s.Selected = view.Link{Text: frame.Summary.Title, Room: frame.Room.Ref}, ""
	if subject := frame.Selection.Subject; subject != nil {
		s.Where.Select, s.Selected = subject.Ref, subject.Title
	}
	if s.Time = (time.Time{}); h.playback != nil {
		s.Time = h.clock.Time
	}
	s.Review, s.Follows = h.review, g.tie.person
	// A figure that jitters is not worth its bytes.
	if latency := int(g.session.RoundTrip().Milliseconds()); max(latency-s.Latency, s.Latency-latency) > max(3, s.Latency/8) {
		s.Latency = latency
	}
	if s != *g.standing.Load() {
		g.standing.Store(new(s))
	}
}

func (h *House) guest(person view.PersonID) *guest {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.guests[person]
}

func (h *House) everyone() []*guest {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Values(h.guests), func(a, b *guest) int { return cmp.Compare(a.actor.Person, b.actor.Person) })
}

// Connections returns everyone, in order of joining.
func (h *House) Connections() []Connection {
	connections := []Connection{}
	for _, g := range h.everyone() {
		connections = append(connections, g.standing.Load().Connection)
	}
	return connections
}

// Dismiss ends the chosen connections, tells them why, and returns their number.
func (h *House) Dismiss(chosen func(Connection) bool, reason string) (dismissed int) {
	for _, g := range h.everyone() {
		if chosen(g.standing.Load().Connection) {
			g.session.Dismiss(reason)
			dismissed++
		}
	}
	return dismissed
}

// tellTeam brings what all halls show of the team up to date. The live hall calls it.
func (h *House) tellTeam(now time.Time) {
	chat := h.live.show.world().Chat()
	if h.chat.Store(&chat); now.Before(h.teamDue) {
		return
	}
	connections := slices.DeleteFunc(h.Connections(), func(c Connection) bool { return c.Where.Room == "" })
	seniority, seen := map[view.PersonID]int{}, map[string]int{}
	for _, c := range connections {
		seniority[c.Person] = seen[c.User]
		seen[c.User]++
	}
	slices.SortStableFunc(connections, func(a, b Connection) int { return cmp.Compare(seniority[a.Person], seniority[b.Person]) })
	team := &view.Team{People: []view.Member{}, More: max(len(connections)-maxMembers, 0)}
	for _, c := range connections[:len(connections)-team.More] {
		team.People = append(team.People, c.Member)
	}
	if old := h.team.Load(); old == nil || old.More != team.More || !slices.Equal(old.People, team.People) {
		h.team.Store(team)
	}
	members := len(team.People)
	h.teamDue = now.Add(time.Duration(members*max(members, smallTeam)) * teamInterval / smallTeam)
}
