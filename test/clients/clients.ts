// The real clients, by the name of their program. `files` and `env` are what a user with a gateway at `url` would have,
// with whatever keeps the client from calling home. `budget` leaves some 12,000 tokens beside its fixed prompt.
import { join } from 'node:path';
import { SKILL, SKILL_NAME, TASK } from './project.ts';

export const KEY = 'a-made-up-key';
const CLAUDE = 'claude-sonnet-5-5';

const skillFile = (folder) => join(folder, 'skills', SKILL_NAME, 'SKILL.md');
const shellInCodex = (cmd) => ({
  name: 'exec',
  input: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)`,
});

export const CLIENTS = {
  claude: {
    package: '@anthropic-ai/claude-code@2.1.358',
    format: 'anthropic',
    budget: 60_000,
    args: ['-p', TASK, '--model', CLAUDE, '--allowedTools', 'Read,Skill', '--permission-mode', 'default'],
    env: () => ({ ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' }),
    files: ({ home, url }) => ({
      [join(home, '.claude/settings.json')]: { env: { ANTHROPIC_BASE_URL: url } },
      [skillFile(join(home, '.claude'))]: SKILL,
    }),
    loadSkill: () => ({ name: 'Skill', input: { skill: SKILL_NAME } }),
    read: (file_path) => ({ name: 'Read', input: { file_path } }),
  },
  codex: {
    package: '@openai/codex@0.177.4',
    format: 'openai-responses',
    budget: 26_000,
    args: ['exec', '--skip-git-repo-check', '--sandbox', 'danger-full-access', '-c', 'model=gpt-6.3-astra', TASK],
    env: () => ({ CODEX_API_KEY: KEY }),
    files: ({ home, url }) => ({
      [join(home, '.codex/config.toml')]:
        `openai_base_url = "${url}/v1"\n[analytics]\nenabled = false\n[feedback]\nenabled = false\n`,
      [skillFile(join(home, '.agents'))]: SKILL,
    }),
    loadSkill: ({ home }) => shellInCodex(`cat ${skillFile(join(home, '.agents'))}`),
    read: (path) => shellInCodex(`cat ${path}`),
  },
  opencode: {
    package: 'opencode-ai@1.19.5',
    format: 'anthropic',
    budget: 40_000,
    args: ['run', '--model', `anthropic/${CLAUDE}`, TASK],
    env: () => ({
      ANTHROPIC_API_KEY: KEY,
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      // Before it loads a plugin, opencode tries to install a package.
      npm_config_fetch_retries: '0',
    }),
    files: ({ home, url }) => ({
      [join(home, '.config/opencode/opencode.json')]: {
        $schema: 'https://opencode.ai/config.json',
        provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      },
      [skillFile(join(home, '.config/opencode'))]: SKILL,
    }),
    loadSkill: () => ({ name: 'skill', input: { name: SKILL_NAME } }),
    read: (filePath) => ({ name: 'read', input: { filePath } }),
  },
  pi: {
    package: '@earendil-works/pi-coding-agent@1.11.0',
    format: 'anthropic',
    budget: 26_000,
    args: ['--model', `anthropic/${CLAUDE}`, '-p', TASK],
    env: () => ({ ANTHROPIC_API_KEY: KEY, PI_OFFLINE: '1', PI_TELEMETRY: '0' }),
    files: ({ home, url }) => ({
      [join(home, '.pi/agent/models.json')]: { providers: { anthropic: { baseUrl: url } } },
      [skillFile(join(home, '.pi/agent'))]: SKILL,
    }),
    loadSkill: ({ home }) => ({ name: 'read', input: { path: skillFile(join(home, '.pi/agent')) } }),
    read: (path) => ({ name: 'read', input: { path } }),
  },
  gemini: {
    package: '@google/gemini-cli@0.72.0',
    format: 'gemini',
    budget: 32_000,
    args: ['--model', 'gemini-2.5-pro', '--yolo', '-p', TASK],
    env: () => ({ GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    files: ({ home, url }) => ({
      [join(home, '.gemini/.env')]: `GOOGLE_GEMINI_BASE_URL=${url}\n`,
      [join(home, '.gemini/settings.json')]: {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { disableLoopDetection: true },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      },
      [skillFile(join(home, '.gemini'))]: SKILL,
    }),
    loadSkill: () => ({ name: 'activate_skill', input: { name: SKILL_NAME } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  },
  qwen: {
    package: '@qwen-code/qwen-code@0.24.4',
    format: 'openai-chat',
    budget: 45_000,
    args: ['--yolo', '-p', TASK],
    env: ({ url }) => ({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'qwen3-coder-plus' }),
    files: ({ home }) => ({
      [join(home, '.qwen/settings.json')]: {
        $version: 4,
        security: { auth: { selectedType: 'openai' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      },
      [skillFile(join(home, '.qwen'))]: SKILL,
    }),
    loadSkill: () => ({ name: 'skill', input: { skill: SKILL_NAME } }),
    read: (file_path) => ({ name: 'read_file', input: { file_path } }),
  },
};

/** The clients are installed here, apart from the project's own dependencies. */
export const INSTALLED = join(import.meta.dirname, '../../build/clients');
