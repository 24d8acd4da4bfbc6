// Keeps a form's answers in this browser, so that a reload loses nothing.

const KEY = 'tpu-bucket:make-a-bucket';

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const fieldsOf = (form: HTMLFormElement): Field[] => [
  ...form.querySelectorAll<Field>('input, select, textarea'),
];

const isSwitch = (field: Field): field is HTMLInputElement => field.type === 'checkbox';

export function saveAnswers(form: HTMLFormElement): void {
  const entries = fieldsOf(form).map((field) => [
    field.id,
    isSwitch(field) ? String(field.checked) : field.value,
  ]);
  withStorage((storage) => storage.setItem(KEY, String(new URLSearchParams(entries))));
}

export function restoreAnswers(form: HTMLFormElement): void {
  withStorage((storage) => {
    const saved = new URLSearchParams(storage.getItem(KEY) ?? '');
    for (const field of fieldsOf(form)) {
      const value = saved.get(field.id);
      if (value === null) continue;
      if (isSwitch(field)) field.checked = value === 'true';
      else field.value = value;
    }
  });
}

export function forgetAnswers(): void {
  withStorage((storage) => storage.removeItem(KEY));
}

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    // A browser may block storage, and the form works without it.
  }
}
