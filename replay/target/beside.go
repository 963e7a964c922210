package target

// Beside is the caption that stands before an element, or else above it. Of containers that lie within each other
// only the outermost has it.
func Beside(s *Screen, i int) string {
	caption := captionOf(s, i)
	if p := s.Nodes[i].Parent; p >= 0 && s.Nodes[p].Role == s.Nodes[i].Role && captionOf(s, p) == caption {
		return ""
	}
	return caption
}

func captionOf(s *Screen, i int) string {
	if s.Nodes[i].Bounds.Empty() {
		return ""
	}
	if text := s.LabelBeside(i); text != "" {
		return text
	}
	return s.labelAbove(i)
}
