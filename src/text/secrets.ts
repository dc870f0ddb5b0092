// A credential that a tool once printed should leave with its result, and not be sent again with every request.

const MASK = '[… secret …]';
/** In each pattern, the first group is what stands before the secret. */
const SECRETS = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}-----)?/g,
  // A line from the middle of such a key, which may be quoted without its first.
  /(^|[\n\t→]|\\n)(?=.{0,63}[G-Z])[A-Za-z\d+/]{64,70}(?=\r?\n|\\n|$)/g,
  /(--(?:password|token|api-key)[ =]|curl .{0,200}-u \w+:|[Cc]ookie: \w+=|[?&](?:sig|key)=|<password>|;(?:Pwd|Password|AccountKey)=|\.env[\w.]{0,20}:(?:\d+:)?(?:export )?\w+=["']?)(?!\$)[^\s"'&;<]{6,}/g,
  /()\b(?:[sr]k[-_](?=[\w-]{0,40}\d)|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|AKIA|AIza|(?:hf|npm)_(?=\w{30})|eyJ[\w-]{8,400}\.)[\w.-]{12,}/g,
  /(:\/\/[^\s:/@]{0,80}:)[^\s/@]{1,200}(?=@)/g,
  /(\b(?:Bearer|Basic) )(?=[\w.~+/=-]{0,80}\d)[\w.~+/=-]{16,}/g,
  // A setting in capitals, as in a .env file.
  /((?:_KEY|SECRET|TOKEN|PASS(?:WORD|WD|PHRASE)?|_PWD?|CREDENTIALS?)(?:_BASE)?(?:=["']?|: ["']?(?=\S{6,80}(?:\n|$))(?!\S*[,;(.])))(?![$<{]|\d{1,6}\b)[^\s"']{6,}/g,
  // A line of YAML or INI. A type or a variable in its place is as a rule short, or has `.` or `_`.
  /(\bpassword(?::| =) )(?!string|password)[A-Za-z\d!@#%^&*+-]{8,}(?=\r?\n|$)/g,
  // In code and data, only a value that is no expression: a password in quotes, or letters mixed with digits.
  /((?:passw(?:or)?d|passphrase|secret|(?:api|secret)_?key)\\?["']? ?[:=] ?\\?["'])[^\s"'\\]{6,}/gi,
  /((?:(?:api|access|secret|private|signing|auth)[_-]?key|secret|(?<!page_?|next_?)token|passw(?:or)?d)\\?["']? ?[:=] ?\\?["']?)(?=[\w+/=!@#%^&*-]{0,80}\d)(?=[\d_-]{0,80}[a-z])[\w+/=!@#%^&*-]{8,}(?![\w(]|\.\w)/gi,
];
/**
 * Wherever one of those patterns matches, so does one of these. Nearly every text has no secret, which they show
 * sooner, because they begin at rare characters. A new pattern needs a clue, and examples in test/text/secrets.test.ts.
 */
const CLUES = [
  /[=:](?<=(?:pass(?:w(?:or)?d|phrase)?|pwd?|secret|key|token|credentials?|_base|sig|cookie|\.env[\w.]{0,20})\\?["']? ?.)|:\/\/[^\s:/@]{0,80}:/i,
  /[-_](?:(?<=\b(?:[sr]k|gh[pousr]|github|glpat|xox[abprs]|hf|npm).)|-(?:password|token|api-key) |u \w+:)/,
  /AKIA|AIza|eyJ|Bearer |Basic |PRIVATE KEY|<password>/,
  /(?:[\n\t→]|\\n)[A-Za-z\d+/]{64}/,
  /^[A-Za-z\d+/]{64}/,
];
const SECRET_FILE =
  /(^|[/\\])(\.env(?!\.(example|sample|template))[\w.]*|(?!process)\w+\.env|\.(dev\.vars|git-credentials|netrc|npmrc|pgpass|pypirc)|id_\w+sa|id_ed25519|credentials(\.\w+)?|secrets?\.(json|ya?ml|toml|env))$|\.(pem|key)$/i;

const mayHoldSecret = (text: string): boolean => CLUES.some((clue) => clue.test(text));

/** What `withoutSecrets` gives, without the quick test first. */
export const maskSecrets = (text: string): string =>
  SECRETS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);

/** The text with a mark in the place of each key, token and password that can be told by its look or its name. */
export const withoutSecrets = (text: string): string => (mayHoldSecret(text) ? maskSecrets(text) : text);

export const holdsSecret = (text: string): boolean => withoutSecrets(text) !== text;

/** Whether a path, or a pattern such as `.env*`, names a kind of file that holds credentials. */
export const isSecretFile = (path: string): boolean => SECRET_FILE.test(path.replace(/^--?[\w-]+=|\*/g, ''));
