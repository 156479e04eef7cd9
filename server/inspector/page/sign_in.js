// The token of a server that asks for one. It stays in this tab, and out of addresses and cookies.
/* global html */
/* exported authorization, askForToken */
'use strict';

const TOKEN_KEY = 'mhics-token';

function authorization() {
  const token = sessionStorage.getItem(TOKEN_KEY);
  return token === null ? {} : {Authorization: `Bearer ${token}`};
}

// Puts a form in the place of the page. `answer` is the server's refusal.
function askForToken(answer) {
  if (document.getElementById('token')) return;
  let words = 'This server needs a read token or an admin token.';
  if (sessionStorage.getItem(TOKEN_KEY) !== null) {
    words = answer.status === 403 ? 'That is a game token. Give a read token or an admin token.' :
                                    'The server does not know that token.';
  }
  sessionStorage.removeItem(TOKEN_KEY);
  document.getElementById('sign-out').hidden = true;

  const field = html('input', {
    'id': 'token',
    'type': 'password',
    'aria-label': 'Token',
    'placeholder': 'Token',
    'autocomplete': 'current-password',
    'required': '',
    'pattern': '\\s*[!-~]+\\s*(#.*)?',
    'title': 'One line of a token file',
  });
  const form = html(
      'form', {class: 'notice'}, html('h2', {}, 'Sign in'), html('p', {}, words), field, ' ',
      html('button', {}, 'Sign in'));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN_KEY, field.value.split('#')[0].trim());
    location.reload();
  });
  // A new element, since a view may still draw in the old one.
  document.querySelector('main').replaceWith(html('main', {}, form));
  field.focus();
}

{
  const signOut = document.getElementById('sign-out');
  signOut.hidden = sessionStorage.getItem(TOKEN_KEY) === null;
  signOut.addEventListener('click', () => {
    sessionStorage.removeItem(TOKEN_KEY);
    location.reload();
  });
}
