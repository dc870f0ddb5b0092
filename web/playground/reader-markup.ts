/** The inside of the reader card, which the playground and the live page share. */
export const READER_MARKUP = `
  <fieldset class="switch tabs" aria-label="View">
    <label><input type="radio" name="view" id="messages-tab" autocomplete="off" checked>Messages</label>
    <label><input type="radio" name="view" id="request-tab" autocomplete="off">What the model reads</label>
    <label><input type="radio" name="view" id="recall-tab" autocomplete="off">Try a recall</label>
  </fieldset>

  <div id="messages-view" class="view">
    <div class="toolbar">
      <fieldset id="filters" class="switch" aria-label="Show"></fieldset>
      <input type="search" id="search" aria-label="Search the messages, or give a message’s number" placeholder="Search, or go to m12" autocomplete="off">
      <div id="overview" aria-hidden="true" title="The conversation from its first message to its last. Click to go there."></div>
      <p id="pin-line" class="chips muted">Pins: <span id="pins"></span></p>
    </div>
    <div id="message-scroller" class="scroller">
      <button type="button" id="newer" hidden></button>
      <ol id="messages" aria-label="Messages, newest first"></ol>
      <p id="none" class="muted" hidden>No message matches.</p>
      <button type="button" id="older" hidden></button>
    </div>
  </div>

  <div id="request-view" class="view" hidden>
    <p class="toolbar muted"><span>The last request after compaction, from its start. Contextfold put in <mark>the highlighted lines</mark>.</span></p>
    <div class="scroller"><ol id="request"></ol></div>
  </div>

  <div id="recall-view" class="view" hidden>
    <form id="recall-form" class="toolbar">
      <p class="muted">See what the model gets when it looks something up. Give some words, a message such as m6, or one of Contextfold’s markers.</p>
      <input type="search" id="query" aria-label="Words or a reference" placeholder="Words, or m6" autocomplete="off" required>
      <button type="submit" class="primary">Recall</button>
      <p id="recall-sources" class="chips muted"></p>
    </form>
    <div class="scroller"><pre id="recalled" hidden></pre></div>
  </div>
`;
