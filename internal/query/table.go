package query

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/flowhall/flowhall/internal/safetext"
)

const barCells = 10

func (r *Report) writeTable(out io.Writer) {
	r.writeSummary(out)
	if len(r.Rows) == 0 {
		return
	}
	keyWidth, packetsWidth, nameTitle := len(r.By), len("PACKETS"), ""
	siteWidth := len("SITE")
	for _, row := range r.Rows {
		siteWidth = max(siteWidth, utf8.RuneCountInString(safetext.Printable(row.Site)))
		keyWidth, packetsWidth = max(keyWidth, len(row.Key)), max(packetsWidth, len(grouped(row.Packets)))
		if row.label() != "" {
			nameTitle = "NAME"
		}
	}
	// The name comes last, so that wide characters cannot bend the columns.
	sited := r.hasSites()
	line := func(site, key, packets, size, share, bar, name string) {
		if sited {
			fmt.Fprintf(out, "%-*s  ", siteWidth, safetext.Printable(site))
		}
		text := fmt.Sprintf("%-*s  %*s  %8s  %6s %-*s  %s", keyWidth, key, packetsWidth, packets, size, share, barCells, bar, name)
		fmt.Fprintln(out, strings.TrimRight(text, " "))
	}
	fmt.Fprintln(out)
	line("SITE", strings.ToUpper(r.By), "PACKETS", "BYTES", "SHARE", "", nameTitle)
	for _, row := range r.Rows {
		var percent, drawn string
		// Others can hold a packet twice, once for each end, so it has no share.
		if r.Bytes > 0 && (row.Key != Others || r.By == ByFlow || r.By == ByService) {
			share := float64(row.Bytes) / float64(r.Bytes)
			percent, drawn = fmt.Sprintf("%.1f%%", 100*share), bar(share)
		}
		line(row.Site, row.Key, grouped(row.Packets), size(row.Bytes), percent, drawn, safetext.Printable(row.label()))
	}
}

// label is a row's name and, for a peer, its service.
func (r *Row) label() string {
	if r.Service == "" {
		return r.Name
	}
	return strings.TrimSpace(r.Name + " (" + r.Service + ")")
}

func (r *Report) writeSummary(out io.Writer) {
	if r.Start.IsZero() {
		fmt.Fprintln(out, "No traffic.")
		return
	}
	fmt.Fprintf(out, "Time        %s to %s\n", r.Start.Format(time.RFC3339), r.End.Format(time.RFC3339))
	fmt.Fprintf(out, "Captured    %s, %s\n", counted(r.Frames, "frame"), counted(r.WireBytes, "byte"))
	if r.Records > 0 {
		fmt.Fprintf(out, "Exported    %s\n", counted(r.Records, "record"))
	}
	if r.Filter != "" {
		fmt.Fprintf(out, "Filter      %s\n", safetext.Printable(r.Filter))
	}
	note := ""
	if r.Estimated {
		note = " (estimated from samples)"
	}
	fmt.Fprintf(out, "IP traffic  %s, %s%s\n", counted(r.Packets, "packet"), counted(r.Bytes, "byte"), note)
	bound := ""
	if !r.Exact {
		bound = "at least "
	}
	fmt.Fprintf(out, "Seen        %s%s, %s%s\n", bound, counted(r.Hosts, "host"), bound, counted(r.Flows, "flow"))
}

// bar draws a share from 0 to 1, in eighths of a cell.
func bar(share float64) string {
	eighths := int(min(share, 1)*barCells*8 + 0.5)
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

func counted(n uint64, unit string) string {
	if n != 1 {
		unit += "s"
	}
	return grouped(n) + " " + unit
}

// grouped writes n with commas between thousands.
func grouped(n uint64) string {
	digits := strconv.FormatUint(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// size writes bytes in decimal units, padded so that a column of them aligns.
func size(bytes uint64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d  B", bytes)
	}
	value, unit := float64(bytes)/1000, 0
	for ; value >= 999.95; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.1f %cB", value, "kMGTPE"[unit])
}
