package flame_test

import (
	"fmt"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func rectOf(name string) string {
	return fmt.Sprintf(`[...document.querySelectorAll("#graph title")].find(t => t.textContent.startsWith(%q)).nextSibling`, name+"\n")
}

func textOf(id string) string { return fmt.Sprintf(`document.getElementById(%q).textContent`, id) }

// onScreen lists the labels in sight, each with its box's share of the graph's width as rendered.
const onScreen = `[...document.querySelectorAll("#graph text")]
	.map(text => [text.textContent, text.previousSibling.getBoundingClientRect().width])
	.filter(([, width]) => width > 0)
	.map(([name, width]) => name + "=" + Math.round(100 * width / (0.98 * innerWidth))).join(" ")`

const highlighted = `[...document.querySelectorAll(".match text")].map(text => text.textContent)`

func TestZoomAndSearchInChromium(t *testing.T) {
	testenv.Long(t)
	const (
		whole   = "all=100 main=100 price(int)=60 price(int)=25 tax=25 Wire<Socket>=25 write=40"
		inPrice = "all=100 main=100 price(int)=100 price(int)=42 tax=42 Wire<Socket>=42"
	)
	b := openInChromium(t, shop().draw(t))
	b.await(onScreen, whole)

	b.mouse(rectOf("tax"), "mouseMoved")
	b.await(textOf("details"), "tax25 calls, 25%, inlined  ·  src/shop.cc:2")

	b.click(rectOf("tax"))
	b.await(onScreen, "all=100 main=100 price(int)=100 tax=100 Wire<Socket>=100")
	b.click(rectOf("price(int)"))
	b.await(onScreen, inPrice)
	b.click(`document.getElementById("reset")`)
	b.await(onScreen, whole)

	for _, c := range []struct{ typed, says, boxes string }{
		{"price(int)", "Matched 60.0%", "price(int),price(int)"}, // recursion counts once
		{"^(tax|write)$", "Matched 65.0%", "tax,write"},
		{"price(", "Matched 60.0% (as plain text)", "price(int),price(int)"},
		{"all", "No match", ""},
		{strings.Repeat("(.*)*", 12) + "!", "No match (as plain text)", ""}, // would never end
	} {
		b.press("/")
		b.enter(c.typed)
		b.await(textOf("matched"), c.says)
		b.await(highlighted, c.boxes)
		b.click(rectOf("all")) // to leave the search field
	}

	b.press("/")
	b.enter("price")
	b.press("Enter")
	b.await(onScreen, inPrice)
	b.press("Escape")
	b.await(onScreen, whole)
	b.press("Escape")
	b.await(highlighted+"+"+textOf("matched"), "")
}
