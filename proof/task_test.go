//go:build proof && linux

package proof

var projectFiles = map[string]string{
	"package.json": `{"name": "textkit", "type": "module", "scripts": {"test": "node --test"}}` + "\n",
	"index.js":     "export const shout = (text) => text.toUpperCase();\n",
	"README.md":    "# textkit\n\n`shout(text)` returns the text in capitals.\n",
}

const (
	goal      = "Add a slugify function to textkit, with tests and documentation."
	direction = "Do not add any dependency."
	lastStep  = "Document slugify in README.md"
	plan      = "Here is my plan:\n\n1. Add slugify to index.js\n2. Write tests in slugify.test.js\n3. Run npm test\n4. " + lastStep
)

// firstThreeSteps leaves two edits on disk, a passed check, and the README still to do.
func firstThreeSteps(end reply) []reply {
	const shout = "export const shout = (text) => text.toUpperCase();"
	return []reply{
		{say: plan, read: "index.js"},
		{edit: &edit{"index.js", shout, shout + "\nexport const slugify = (text) => text.trim().toLowerCase().split(/\\W+/).join('-');"}},
		{say: "slugify is in place. Now its tests.", edit: &edit{path: "slugify.test.js", text: `import assert from 'node:assert';
import test from 'node:test';
import { slugify } from './index.js';

test('joins words with dashes', () => assert.equal(slugify(' Hello, World'), 'hello-world'));`}},
		{run: "npm test"},
		end,
	}
}
