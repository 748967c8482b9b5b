package redact

import "strings"

// A vendor marks its tokens with a prefix.
type vendor struct {
	prefix  string
	minBody int // low for a prefix that nothing else has, so that a token cut short is still caught
	form    tokenForm
}

type tokenForm int

const (
	distinct tokenForm = iota // nothing else starts like this
	common                    // names start like this too, so the rest must look random
	capitals                  // the rest is capitals and digits
	dotted                    // as common, with parts between dots
	webhook                   // an address whose path is the secret
)

var vendors = []vendor{
	{"ghp_", 8, distinct}, // GitHub
	{"gho_", 8, distinct},
	{"ghu_", 8, distinct},
	{"ghs_", 8, distinct},
	{"ghr_", 8, distinct},
	{"github_pat_", 8, distinct},
	{"glpat-", 8, dotted}, // GitLab
	{"glptt-", 16, common},
	{"gldt-", 16, common},
	{"glrt-", 16, dotted},
	{"ATATT", 24, common}, // Atlassian
	{"ATBB", 24, common},
	{"sk-", 8, common},        // OpenAI, Anthropic, OpenRouter, DeepSeek
	{"gsk_", 16, common},      // Groq
	{"xai-", 16, common},      // xAI
	{"pplx-", 16, common},     // Perplexity
	{"hf_", 16, common},       // Hugging Face
	{"r8_", 16, common},       // Replicate
	{"nvapi-", 16, common},    // NVIDIA
	{"tvly-", 16, common},     // Tavily
	{"pcsk_", 16, common},     // Pinecone
	{"lsv2_", 16, common},     // LangSmith
	{"sk_", 16, common},       // Stripe, Clerk, ElevenLabs
	{"sk_live_", 8, distinct}, // Stripe
	{"sk_test_", 8, common},
	{"rk_live_", 8, distinct},
	{"rk_test_", 8, common},
	{"whsec_", 8, distinct},
	{"sq0atp-", 16, common}, // Square
	{"sq0csp-", 16, common},
	{"shpat_", 16, common}, // Shopify
	{"shpca_", 16, common},
	{"shppa_", 16, common},
	{"shpss_", 16, common},
	{"AKIA", 8, capitals}, // AWS
	{"ASIA", 16, capitals},
	{"LTAI", 12, common},   // Alibaba Cloud
	{"AKID", 24, common},   // Tencent Cloud
	{"AIza", 12, distinct}, // Google
	{"ya29.", 12, dotted},
	{"GOCSPX-", 12, distinct},
	{"1//0", 24, common},
	{"dop_v1_", 16, common}, // DigitalOcean
	{"doo_v1_", 16, common},
	{"dor_v1_", 16, common},
	{"HRKU-", 16, common}, // Heroku
	{"nfp_", 16, common},  // Netlify
	{"rnd_", 24, common},  // Render
	{"fo1_", 16, common},  // Fly.io
	{"sbp_", 16, common},  // Supabase
	{"sb_secret_", 16, common},
	{"pscale_", 24, common}, // PlanetScale
	{"dapi", 32, common},    // Databricks
	{"hvs.", 16, common},    // Vault
	{"hvb.", 16, common},
	{"dp.pt.", 16, dotted}, // Doppler
	{"dp.st.", 16, dotted},
	{"pul-", 32, common},              // Pulumi
	{"tskey-", 16, common},            // Tailscale
	{"AGE-SECRET-KEY-", 16, capitals}, // age
	{"npm_", 16, common},              // npm
	{"pypi-", 16, common},             // PyPI
	{"rubygems_", 16, common},         // RubyGems
	{"dckr_pat_", 8, distinct},        // Docker
	{"dckr_oat_", 8, distinct},
	{"AKCp", 24, common},    // Artifactory
	{"CCIPAT_", 16, common}, // CircleCI
	{"bkua_", 16, common},   // Buildkite
	{"sqa_", 32, common},    // SonarQube
	{"sqp_", 32, common},
	{"squ_", 32, common},
	{"sntrys_", 16, common}, // Sentry
	{"sntryu_", 16, common},
	{"glsa_", 16, common}, // Grafana
	{"glc_", 24, common},
	{"NRAK-", 16, capitals},   // New Relic
	{"phx_", 24, common},      // PostHog
	{"PMAK-", 16, common},     // Postman
	{"lin_api_", 8, distinct}, // Linear
	{"lin_oauth_", 8, distinct},
	{"ntn_", 24, common},     // Notion
	{"figd_", 16, common},    // Figma
	{"CFPAT-", 16, common},   // Contentful
	{"pat-na1-", 24, common}, // HubSpot
	{"pat-eu1-", 24, common},
	{"SG.", 16, dotted},      // SendGrid
	{"xkeysib-", 16, common}, // Brevo
	{"re_", 24, common},      // Resend
	{"xoxa-", 8, distinct},   // Slack
	{"xoxb-", 8, distinct},
	{"xoxc-", 8, distinct},
	{"xoxe-", 8, distinct},
	{"xoxo-", 8, distinct},
	{"xoxp-", 8, distinct},
	{"xoxr-", 8, distinct},
	{"xoxs-", 8, distinct},
	{"xapp-", 8, distinct},
	{":AA", 30, common}, // Telegram, after the bot's number
	{"eyJ", 12, dotted}, // a JSON Web Token
	{"hooks.slack.com/", 16, webhook},
	{"/api/webhooks/", 16, webhook},                // Discord
	{"/open-apis/bot/v2/hook/", 16, webhook},       // Lark
	{".webhook.office.com/webhookb2", 16, webhook}, // Teams
}

func (s *scanner) findVendorToken(at int, known *vendor) {
	if at < s.vendorTo || !strings.HasPrefix(s.text[at:], known.prefix) {
		return
	}
	insideWord := isAlphanumeric(s.text[at]) && isAlphanumeric(byteAt(s.text, at-1)) && !endsEscape(s.text, at)
	if insideWord && known.form != distinct {
		return
	}
	start := at + len(known.prefix)
	end := skip(upTo(s.text, start+maxJudged), start, known.form.holds)
	body := s.text[start:end]
	if len(body) < known.minBody || !known.form.accepts(body) {
		return
	}
	end = skip(s.text, end, known.form.holds)
	s.vendorTo = end
	end = skipBack(s.text, end, end-start, func(char byte) bool { return char == '.' })
	if known.form == webhook {
		at = start
	}
	s.withhold(span{at, end})
}

// holds reports whether a token can go on with the character.
func (f tokenForm) holds(char byte) bool {
	switch f {
	case capitals:
		return isUpper(char) || isDigit(char)
	case dotted:
		return isNameByte(char)
	case webhook:
		return isWordByte(char) || char == '/' || char == '@'
	default:
		return isWordByte(char)
	}
}

// accepts tells the rest of a token from a placeholder, and from words as in "sk-1234-fix-login".
func (f tokenForm) accepts(body string) bool {
	const shortestRun = 8
	const maxShortHash = 12 // a branch may end in one
	run := longestRun(body)
	switch {
	case len(run) < minValue || isMask(body):
		return false
	case f == capitals:
		return !strings.HasSuffix(body, "EXAMPLE")
	case f == distinct:
		return oddness(run)*2 > -len(run) && has(body, isDigit) || oddness(body) > 0
	case isHex(run):
		return len(run) > maxShortHash
	case len(run) >= minLongRandom && has(run, isDigit):
		return oddness(run)*2 > -len(run)
	}
	return looksGenerated(body) || len(run) >= shortestRun && looksRandom(run)
}

// findUnlistedToken recognises the usual form of a token, a short prefix and a long
// random run, for vendors that are not in the table.
func (s *scanner) findUnlistedToken(run span) {
	const maxPrefix = 20
	start := skipBack(s.text, run.start, maxPrefix+1, isWordByte)
	if start < run.start && endsEscape(s.text, start+1) {
		start++
	}
	prefix := s.text[start:run.start]
	isPrefix := len(prefix) >= 3 && len(prefix) <= maxPrefix && isLetter(prefix[0])
	if run.end-run.start < minRun || !isPrefix || isID(prefix) {
		return
	}
	body := upTo(s.text[run.start:run.end], maxJudged)
	inPath := isOneOf(byteAt(s.text, start-1), "/+") || isOneOf(byteAt(s.text, run.end), "/+")
	oneCase := !has(prefix, isUpper) || !has(prefix, isLower)
	secretHex := isHex(body) && tokenPrefixWords.hasWordOf(prefix) && !harmlessQualifiers.hasWordOf(prefix)
	if !inPath && oneCase && (looksGenerated(body) || secretHex) {
		s.withhold(span{start, skip(s.text, run.end, isWordByte)})
	}
}

// tokenPrefixWords tell a hexadecimal token from a name that ends in a hash.
var tokenPrefixWords = wordList{"key", "token", "tok", "secret", "api", "pat", "sk", "live"}
