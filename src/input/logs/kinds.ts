// The logs and exports that can be read, and how each is recognised.
import type { Json } from '../../formats/format.ts';
import { isChatGptConversation, readChatGptConversation } from './chatgpt.ts';
import { isClaudeCodeLog, readClaudeCodeLog } from './claude-code.ts';
import { isClaudeConversation, readClaudeConversation } from './claude-export.ts';
import { isCodexLog, readCodexLog } from './codex.ts';
import { isGeminiCliLog, readGeminiCliLog } from './gemini-cli.ts';
import type { Log } from './log.ts';
import { isOpencodeMessage, isOpencodeSession, readOpencodeSession } from './opencode.ts';
import { isPiLog, readPiLog } from './pi.ts';
import { isQwenCodeLog, readQwenCodeLog } from './qwen-code.ts';
import { isShareGptConversation, isShareGptTurn, readShareGptConversation } from './sharegpt.ts';
import {
  isMiniSweAgentTrajectory,
  isSweAgentTrajectory,
  readMiniSweAgentTrajectory,
  readSweAgentTrajectory,
} from './swe-agent.ts';

/** The conversations in a file's rows, or nothing if the file is of another kind. */
type Reader = (rows: readonly Json[]) => Log[] | undefined;

/** For a file whose rows together are one conversation. */
const allRows =
  (matches: (rows: readonly Json[]) => boolean, read: (rows: readonly Json[]) => Log): Reader =>
  (rows) =>
    matches(rows) ? [read(rows)] : undefined;

/** For a file in which each row is a conversation. */
const eachRow =
  (matches: (row: Json) => boolean, read: (row: Json) => Log): Reader =>
  (rows) =>
    rows.some(matches) ? rows.map(read) : undefined;

/** For a file that holds only the list of a conversation's messages. */
const bareList = (matches: (message: Json) => boolean, read: (row: Json) => Log): Reader =>
  allRows(
    (rows) => rows.every(matches),
    (messages) => read({ messages }),
  );

/** In the order in which they are tried. Qwen Code's rows resemble Claude Code's, so it comes first. */
export const READERS: readonly (readonly [kind: string, read: Reader])[] = [
  ['Qwen Code log', allRows(isQwenCodeLog, readQwenCodeLog)],
  ['Gemini CLI log', allRows(isGeminiCliLog, readGeminiCliLog)],
  ['pi log', allRows(isPiLog, readPiLog)],
  ['Claude Code log', allRows(isClaudeCodeLog, readClaudeCodeLog)],
  ['Codex log', allRows(isCodexLog, readCodexLog)],
  ['opencode export', eachRow(isOpencodeSession, readOpencodeSession)],
  ['opencode export', bareList(isOpencodeMessage, readOpencodeSession)],
  ['mini-swe-agent trajectory', eachRow(isMiniSweAgentTrajectory, readMiniSweAgentTrajectory)],
  ['SWE-agent trajectory', eachRow(isSweAgentTrajectory, readSweAgentTrajectory)],
  ['ChatGPT export', eachRow(isChatGptConversation, readChatGptConversation)],
  ['Claude export', eachRow(isClaudeConversation, readClaudeConversation)],
  ['ShareGPT file', eachRow(isShareGptConversation, readShareGptConversation)],
  ['ShareGPT file', bareList(isShareGptTurn, readShareGptConversation)],
];

/** For the error that a file of no known kind gets. */
export const KNOWN_LOGS =
  'a log of Claude Code, Codex, Gemini CLI, opencode, pi, Qwen Code, SWE-agent or mini-swe-agent, a data export of ChatGPT or Claude, or a ShareGPT file';
